import { digest } from "@planwerk/core/fs";
import { type PageChange, type WikiAddress, type WikiWrite, writeWikiPages } from "@planwerk/patterns";
import type { Surroundings } from "../stages/services.js";
import type { Pages } from "../stages/wiki-pages.js";
import { readLocalPages, saveState, type WorkingSet } from "./working-set.js";

export interface UnpushedPage extends PageChange {
  text: string;
}

/** The local pages that differ from the wiki's. A diverged page is never among them. */
export async function unpushedPages(set: WorkingSet, wiki: Pages): Promise<UnpushedPage[]> {
  return [...(await readLocalPages(set))]
    .filter(([path, text]) => text !== wiki.get(path) && !set.state.diverged.includes(path))
    .map(([path, text]) => ({ path, text, expected: wiki.get(path) ?? null }));
}

export async function pushPages(
  set: WorkingSet,
  pages: readonly UnpushedPage[],
  address: WikiAddress,
  { env, signal }: Surroundings,
): Promise<WikiWrite> {
  const message = `Add what the history of ${set.state.repository} teaches`;
  const written = await writeWikiPages(address, pages, { message, env, signal });
  for (const { path, text } of pages) if (written.applied.includes(path)) set.state.bases[path] = digest(text);
  await saveState(set);
  return written;
}
