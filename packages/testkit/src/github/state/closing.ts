import type { Issue } from "./issue.js";
import type { Pull } from "./pull.js";
import type { Repository } from "./repository.js";
import type { World } from "./world.js";

const keyword =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?:\/\/[^/\s]+\/)?([\w.-]+\/[\w.-]+)?(?:#|\/issues\/)(\d+)\b/gi;
const inert = /^(`{3,}|~{3,}).*?^\1|(`+)[^\n]*?\2|<!--.*?-->/gms;

/** The issues that a commit message names after a closing keyword. Backticks protect nothing there. */
export function closedByMessage(message: string, home: Repository): Issue[] {
  const named = [...message.matchAll(keyword)].map(([, name, number]) => {
    const repository = name ? home.world.repositories.get(name.toLowerCase()) : home;
    return repository?.items.get(Number(number));
  });
  return [...new Set(named)].filter((item) => item?.type === "Issue");
}

export function closedByMarkdown(body: string, home: Repository): Issue[] {
  return closedByMessage(body.replace(inert, "_"), home);
}

const indexes = new WeakMap<World, { revision: number; index: Map<Issue, Pull[]> }>();

/** Kept until something changes: a listing asks this for every issue. */
export function pullsByIssue(world: World): Map<Issue, Pull[]> {
  const known = indexes.get(world);
  if (known?.revision === world.revision) return known.index;
  const index = new Map<Issue, Pull[]>();
  for (const pull of [...world.repositories.values()].flatMap(({ pulls }) => pulls)) {
    for (const issue of pull.closingIssues) index.set(issue, [...(index.get(issue) ?? []), pull]);
  }
  indexes.set(world, { revision: world.revision, index });
  return index;
}
