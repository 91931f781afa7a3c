import { findCommit, isAncestor } from "@planwerk/git";
import type { Change } from "../../stages/change.js";
import { type ChangeContent, readChange } from "../../stages/read-change.js";
import type { ReviewOptions } from "../plan.js";
import type { ReviewHistory } from "./history.js";
import type { Checkpoint } from "./stored.js";

/** How much of a pull request a review sends. */
export interface Scope {
  /** The last commit that was completely reviewed, when only what came after it is sent. */
  since?: string;
  /** The part of the change that the finders read. */
  sent: ChangeContent;
  wholeBecause?: string;
}

export async function chooseScope(
  change: Change,
  whole: ChangeContent,
  { checkpoint, last }: ReviewHistory,
  options: ReviewOptions,
): Promise<Scope> {
  const everything = (wholeBecause?: string): Scope => ({ sent: whole, wholeBecause });
  if (!checkpoint) return everything(last && "no earlier review was complete");
  const asked = whyAskedForWhole(checkpoint, checkpointOf(change, options), options);
  if (asked) return everything(asked);
  const start = await startOfNewWork(change, checkpoint);
  if ("obstacle" in start) return everything(start.obstacle);

  const sent = await readChange({ ...change, base: start.tree }, options.ignore);
  // A vendored file that moves into the source, or a binary that becomes text, has content that no review has read.
  const reviewable = new Set(whole.diff.map(({ path }) => path));
  const binaries = new Set(sent.excluded.map(({ path }) => path));
  const suspects = sent.changed.filter(
    ({ path, status }) => reviewable.has(path) && (status === "renamed" || binaries.has(path)),
  );
  const reviewed = { ...change, base: checkpoint.base, head: checkpoint.head };
  const unread = new Set(
    suspects.length > 0 ? (await readChange(reviewed, options.ignore)).excluded.map(({ path }) => path) : [],
  );
  if (suspects.some(({ oldPath }) => unread.has(oldPath))) return everything("a file that was left out now counts");
  return { since: checkpoint.head, sent };
}

/** The commit or tree against which the head shows only work that has not been reviewed. */
async function startOfNewWork(
  { repository, head, base }: Change,
  checkpoint: Checkpoint,
): Promise<{ tree: string } | { obstacle: string }> {
  const since = checkpoint.head;
  if (!(await findCommit(repository, since)) || !(await isAncestor(repository, since, head))) {
    return { obstacle: "the branch's history was rewritten" };
  }
  if (checkpoint.base === base) return { tree: since };
  if (!(await isAncestor(repository, checkpoint.base, base))) return { obstacle: "the base has changed" };

  // The base was merged in. Starting from the same merge of the reviewed commit leaves the base's own work out.
  const merge = await repository.attempt(["merge-tree", "--write-tree", "--no-messages", since, base]);
  return merge.ok ? { tree: merge.stdout.trim() } : { obstacle: "the merge of the base could not be set apart" };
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
