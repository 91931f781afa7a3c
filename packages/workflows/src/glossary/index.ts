import { groupBy } from "@planwerk/hygiene";
import { containLine } from "@planwerk/hygiene/report";
import { loadRules } from "@planwerk/patterns";
import { GlossaryReply, glossaryPass, section, sections } from "@planwerk/prompts";
import type * as z from "zod";
import { Analysis } from "../stages/analysis.js";
import { recorded } from "../stages/metered.js";
import type { Project } from "../stages/project.js";
import { runPass } from "../stages/run-pass.js";
import type { Services } from "../stages/services.js";
import { unusedTerms } from "./unused.js";

export const Glossary = Analysis.extend(GlossaryReply.shape);
export type Glossary = z.infer<typeof Glossary>;

/** Drafts a project's vocabulary. A term that the repository never uses is dropped with a warning. */
export async function glossary(project: Project, given: Services): Promise<Glossary> {
  const services = recorded(given);
  const { name, repository, tree, files } = project;
  const current = (await loadRules(files, { paths: [] })).glossary?.text;
  const { reply, model } = await runPass(glossaryPass, { current }, { cwd: repository.root, tree }, services);

  const entries = [...groupBy(reply.terms, ({ term }) => term.toLowerCase()).values()].map(([first]) => first);
  const unused = await unusedTerms(
    files,
    entries.map(({ term }) => term),
  );
  const terms: Glossary["terms"] = [];
  for (const entry of entries) {
    const avoid = entry.avoid.filter((word) => word.toLowerCase() !== entry.term.toLowerCase());
    if (!unused.has(entry.term)) terms.push({ ...entry, avoid });
    else services.warn(`"${entry.term}" was dropped: the repository does not use it.`);
  }
  const { warnings, runner } = services;
  return { version: 1, repo: name, ...reply, terms, models: [model], usage: runner.usage(), warnings };
}

/** The text of a `CONTEXT.md`. It has no footer, since it is the user's to edit and commit. */
export function glossaryMarkdown({ name, description, terms }: Glossary): string {
  const entries = terms.map(({ term, meaning, avoid }) => {
    const definition = `**${containLine(term)}**: ${containLine(meaning)}`;
    return avoid.length > 0 ? `${definition}\n_Avoid_: ${containLine(avoid.join(", "))}` : definition;
  });
  return sections(`# ${containLine(name)}`, containLine(description), section("Language", ...entries));
}
