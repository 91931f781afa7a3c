import { usageError } from "@planwerk/core";
import { type HistoryCommit, readHistory } from "../mirror/history.js";
import type { Item, ItemFacts, ItemKey } from "../mirror/item.js";
import { itemPath, listItems, readItem } from "../mirror/layout.js";
import { finishedState } from "../mirror/state.js";

export type ClosedIssue = Pick<ItemFacts, "number" | "title" | "closed_at" | "closer_pull" | "closer_commit">;
export type MergedPull = Pick<
  ItemFacts,
  "number" | "title" | "closed_at" | "closes" | "merge_commit" | "author_is_bot"
>;

/** What is needed to cut a history into units. It holds no conversation. */
export interface Outline {
  issues: ClosedIssue[];
  pulls: MergedPull[];
  /** The default branch, oldest first. */
  commits: HistoryCommit[];
}

/** Where a repository's history is read from. */
export interface Source {
  outline(): Promise<Outline>;
  /** Leaves out an item that no longer exists. */
  items(keys: readonly ItemKey[]): Promise<Item[]>;
}

/** Reads a finished mirror as it is. It never syncs. */
export function mirrorSource(mirror: string): Source {
  const { history } = finishedState(mirror);
  const read = (key: ItemKey): Item => readItem(mirror, key) ?? damaged(itemPath(key));
  return {
    async outline() {
      const commits = readHistory(mirror) ?? [];
      if (commits.length < history.count) damaged("history");
      const outline: Outline = { issues: [], pulls: [], commits };
      for (const key of listItems(mirror)) {
        const { blocks: _, ...facts } = read(key);
        if (facts.kind === "issue" && facts.state === "closed") outline.issues.push(facts);
        if (facts.state === "merged") outline.pulls.push(facts);
      }
      return outline;
    },
    items: async (keys) => keys.map(read),
  };
}

function damaged(part: string): never {
  throw usageError("brain.damaged-mirror", `The mirror's ${part} is damaged.`, "Run `planwerk brain sync` to mend it.");
}
