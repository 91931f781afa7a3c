import { digest } from "@planwerk/core/fs";
import type { Pages } from "../stages/wiki-pages.js";
import { readLocalPages, saveState, type WorkingSet, writeLocalPage } from "./working-set.js";

/**
 * Merges the wiki into the local pages, a whole page at a time. A page that is unchanged or missing here takes the
 * wiki's text, one that changed only here stays, and one that changed on both sides is diverged until they agree.
 */
export async function refreshPages(set: WorkingSet, wiki: Pages): Promise<void> {
  const { state } = set;
  const local = await readLocalPages(set);
  const diverged: string[] = [];
  for (const path of new Set([...Object.keys(state.bases), ...local.keys(), ...wiki.keys()])) {
    const [ours, theirs] = [local.get(path), wiki.get(path)];
    const isBase = (text?: string): boolean => state.bases[path] === (text === undefined ? undefined : digest(text));
    if (ours === undefined || ours === theirs || isBase(ours)) {
      if (ours !== theirs) await writeLocalPage(set, path, theirs);
      if (theirs === undefined) delete state.bases[path];
      else state.bases[path] = digest(theirs);
    } else if (!isBase(theirs) || state.diverged.includes(path)) {
      diverged.push(path);
    }
  }
  state.diverged = diverged.sort();
  await saveState(set);
}
