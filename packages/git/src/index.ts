export { attributesAt } from "./attributes.js";
export {
  type CheckoutSource,
  fetchCheckout,
  fetchRefs,
  type TemporaryCheckout,
  temporaryCheckout,
} from "./checkout.js";
export { type CommitOptions, commitAll, commitFixups, committer } from "./commit.js";
export { commitFiles } from "./commit-files.js";
export { type ChangedPath, changedPaths, diffBetween, writePatch } from "./diff.js";
export { type Folded, type FoldOptions, foldFixups } from "./fold.js";
export { type Commit, commitsBetween, isAncestor, mergeBase } from "./history.js";
export { applyCommit, commitLike, commitsToReplay, pickCommits, resetTo } from "./pick.js";
export { leaseLost, type Push, pushBranch, remoteTip } from "./push.js";
export { currentBranch, type DefaultBranch, defaultBranch, findCommit, remoteUrl, resolveCommit } from "./refs.js";
export { listRemote, type RemoteRefs } from "./remote-refs.js";
export { findRepository, openRepository, type Repository, withOptions } from "./repository.js";
export { type GitAuth, type GitOptions, type GitResult, type RunOptions, WITH_LARGE_FILES } from "./run.js";
export { emptyTree, type Snapshot, snapshot } from "./snapshot.js";
export { trailersFor } from "./trailers.js";
export {
  type TreeEntry,
  type TreeReader,
  treeAt,
  treeContains,
} from "./tree.js";
export { gitVersion } from "./version.js";
export {
  listWorktrees,
  revertPaths,
  sweepWorktrees,
  temporaryWorktree,
  uncommittedPaths,
  type Worktree,
} from "./worktree.js";
