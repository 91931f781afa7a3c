import { usageError } from "@planwerk/core";
import {
  currentBranch,
  defaultBranch,
  type Folded,
  foldFixups,
  mergeBase,
  type Repository,
  resolveCommit,
  trailersFor,
} from "@planwerk/git";

export interface FoldBranchOptions {
  /** The branch that this one starts from. Defaults to the default branch. */
  base?: string;
  /** The model that wrote the work, for the trailers. Without it none are added. */
  model?: string;
  /** Only commits with work done after this one get trailers. Defaults to all of the branch's. */
  since?: string;
}

/** Folds the current branch's fixups into their commits. The files and the index stay as they are. */
export async function foldBranch(
  checkout: Repository,
  { base, model, since }: FoldBranchOptions = {},
): Promise<Folded> {
  const trunk = await defaultBranch(checkout).catch((error) =>
    base ? { name: base, ref: base } : Promise.reject(error),
  );
  await workBranch(checkout, trunk.name);
  const start = await mergeBase(checkout, await resolveCommit(checkout, base ?? trunk.ref), "HEAD");
  return foldFixups(checkout, start, {
    trailers: model ? await trailersFor(checkout, [model]) : [],
    since: since && (await resolveCommit(checkout, since)),
  });
}

/** The current branch, unless it is none or the default one. */
export async function workBranch(checkout: Repository, defaultName: string | null): Promise<string> {
  const branch = await currentBranch(checkout);
  if (branch && branch !== defaultName) return branch;
  const message = branch ? `${branch} is the default branch.` : "HEAD is detached.";
  throw usageError("branch.not-a-work-branch", message, "Make a branch for the work with `git switch -c NAME`.");
}
