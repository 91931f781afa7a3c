import { findCommit, isAncestor } from "@planwerk/git";
import type { Change } from "../../stages/change.js";
import type { ReviewOptions } from "../plan.js";
import type { ReviewHistory } from "./history.js";
import type { Checkpoint } from "./stored.js";

/** How much of a pull request a review sends. */
export interface Scope {
  /** The last commit that was completely reviewed, when only what came after it is sent. */
  since?: string;
  /** The commit or tree that the sent diff then starts from. */
  from?: string;
  wholeBecause?: string;
}

export async function chooseScope(change: Change, history: ReviewHistory, options: ReviewOptions): Promise<Scope> {
  const { checkpoint } = history;
  if (!checkpoint) return { wholeBecause: history.last && "no earlier review was complete" };
  const wholeBecause = whyAskedForWhole(checkpoint, checkpointOf(change, options), options);
  if (wholeBecause) return { wholeBecause };

  const { repository, head, base } = change;
  const since = checkpoint.head;
  if (!(await findCommit(repository, since)) || !(await isAncestor(repository, since, head))) {
    return { wholeBecause: "the branch's history was rewritten" };
  }
  if (checkpoint.base === base) return { since, from: since };
  if (!(await isAncestor(repository, checkpoint.base, base))) return { wholeBecause: "the base has changed" };

  // The base was merged in. Starting from the same merge of the reviewed commit leaves the base's own work out.
  const merge = await repository.attempt(["merge-tree", "--write-tree", "--no-messages", since, base]);
  return merge.ok ? { since, from: merge.stdout.trim() } : { wholeBecause: "the base was merged in by hand" };
}

export function checkpointOf({ head, base }: Change, options: ReviewOptions): Checkpoint {
  const depth = (["thorough", "specialists"] as const).filter((flag) => options[flag]);
  return { head, base, depth, ignore: [...(options.ignore ?? [])] };
}

function whyAskedForWhole(earlier: Checkpoint, now: Checkpoint, options: ReviewOptions): string | undefined {
  if (options.full) return "a full review was asked for";
  if (options.coverageMap) return "a coverage map needs all of it";
  if (now.depth.some((flag) => !earlier.depth.includes(flag))) return "this review has passes that the last one lacked";
  return earlier.ignore.join("\n") === now.ignore.join("\n") ? undefined : "other files are ignored than last time";
}
