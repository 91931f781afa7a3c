import {
  currentBranch,
  defaultBranch,
  emptyTree,
  findCommit,
  mergeBase,
  openRepository,
  type Repository,
  resolveCommit,
  snapshot,
  treeAt,
} from "@planwerk/git";
import { type Change, commitMessages } from "./change.js";
import type { Surroundings } from "./services.js";

export interface LocalChangeOptions {
  /** The branch or commit to compare with. Defaults to the default branch, or with `staged` to HEAD. */
  base?: string;
  /** Takes the index, and not the working tree. */
  staged?: boolean;
}

/** The work in a checkout since its merge base, uncommitted and untracked files included. The checkout is not changed. */
export async function openLocalChange(
  directory: string,
  options: LocalChangeOptions = {},
  { env, signal }: Surroundings = {},
): Promise<Change> {
  const checkout = await openRepository(directory, { env, signal });
  const [branch, { base, rulesRef, commits }] = await Promise.all([
    currentBranch(checkout),
    findBase(checkout, options),
  ]);
  const onDisk = options.staged ? await workingTree(checkout) : "";
  const { tree, repository, dispose } = await snapshot(checkout, options);
  return {
    name: options.staged ? "staged changes" : (branch ?? "HEAD"),
    repository,
    base,
    head: tree,
    tree: tree + onDisk,
    rulesRef,
    rules: treeAt(repository, rulesRef),
    intent: { commits },
    branch,
    staged: options.staged,
    dispose,
  };
}

async function findBase(
  checkout: Repository,
  { base: ref, staged }: LocalChangeOptions,
): Promise<{ base: string; rulesRef: string; commits: string[] }> {
  if (staged && ref === undefined) {
    // A pre-commit hook also runs for the first commit.
    const base = (await findCommit(checkout, "HEAD")) ?? (await emptyTree(checkout));
    return { base, rulesRef: base, commits: [] };
  }
  const head = await resolveCommit(checkout, "HEAD");
  const rulesRef = await resolveCommit(checkout, ref ?? (await defaultBranch(checkout)).ref);
  const base = await mergeBase(checkout, rulesRef, head);
  return { base, rulesRef, commits: await commitMessages(checkout, base, head) };
}

/** Sessions read the files on disk even when the change is the index, so the cache must know those too. */
async function workingTree(checkout: Repository): Promise<string> {
  const { tree, dispose } = await snapshot(checkout);
  await dispose();
  return tree;
}
