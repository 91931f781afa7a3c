import { WIKI_MEMORY } from "@planwerk/patterns";
import type { FlaggedPage } from "@planwerk/prompts";
import type { Pages } from "../stages/wiki-pages.js";
import type { Doubts } from "./references.js";
import type { SyncEntry } from "./result.js";

/** Decides which flagged pages may go. Stale ones are settled first, since a page that goes can replace no other. */
export function confirmFlags(flagged: readonly FlaggedPage[], pages: Pages, doubts: Doubts): SyncEntry[] {
  const going = new Set<string>();
  const replacing = new Set<string>();
  const whyNotRedundant = ({ path, superseded_by: other = "" }: FlaggedPage): string | undefined => {
    if (other === path || !pages.has(other)) return "no other page is named that replaces it";
    if (replacing.has(path)) return "it replaces a page that goes";
    if (going.has(other)) return `${other} goes too`;
    replacing.add(other);
    return undefined;
  };

  const entries: SyncEntry[] = [];
  const isStale = ({ classification }: FlaggedPage): boolean => classification === "stale";
  for (const flag of [...flagged.filter(isStale), ...flagged.filter((flag) => !isStale(flag))]) {
    const { path } = flag;
    const kept_because =
      (flag.confidence === "uncertain" ? "the model is unsure" : undefined) ??
      (isStale(flag) ? whyNotStale(flag, pages.get(path) ?? "", doubts) : whyNotRedundant(flag));
    if (!kept_because) going.add(path);
    const kind = path.toLowerCase().startsWith(`${WIKI_MEMORY}/`) ? "memory" : "pattern";
    entries.push({ ...flag, kind, prunable: !kept_because, kept_because });
  }
  return entries;
}

function whyNotStale({ missing = [] }: FlaggedPage, text: string, doubts: Doubts): string | undefined {
  if (missing.length === 0) return "nothing is named that a program could look for";
  for (const name of missing) {
    const doubt = text.includes(name) ? doubts.get(name) : "is not on the page";
    if (doubt) return `${name} ${doubt}`;
  }
  return undefined;
}
