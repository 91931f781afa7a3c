import { basename } from "node:path";
import { redact } from "@planwerk/core";
import {
  findCommit,
  type Repository,
  resolveCommit,
  snapshot,
  type TreeReader,
  temporaryCheckout,
  treeAt,
} from "@planwerk/git";
import { formatRepo, type GitHubClient, type RepoRef } from "@planwerk/github";
import type { Surroundings } from "./services.js";

/** A whole repository that is ready to be read. */
export interface Project {
  /** What people call it: `owner/repo`, or its folder's name. */
  name: string;
  /** Its root is where sessions run. For reading only. */
  repository: Repository;
  /** What is checked out. Absent before the first commit. */
  commit?: string;
  /** The git tree of what the checkout holds, uncommitted work included. */
  tree: string;
  files: TreeReader;
  /** Where it lives on GitHub, if that is known. */
  remote?: RepoRef;
  dispose(): Promise<void>;
}

/** Enough history for a session to see how the project commits and what changed lately. */
const DEPTH = 64;

/** A repository's default branch, in a temporary checkout. */
export async function openRemoteProject(
  { host, owner, repo }: RepoRef,
  github: Pick<GitHubClient, "cloneUrl" | "gitAuth">,
  { env, signal, onEvent }: Surroundings = {},
): Promise<Project> {
  const remote = { host, owner, repo };
  const name = formatRepo(remote);
  onEvent?.({ type: "step", message: `Fetching ${name}` });
  const source = { url: github.cloneUrl(remote), depth: DEPTH };
  const { repository, dispose } = await temporaryCheckout(source, { env, signal, auth: github.gitAuth });
  try {
    const commit = await resolveCommit(repository, "HEAD");
    const tree = await repository.run(["rev-parse", "HEAD^{tree}"]);
    return { name, repository, commit, tree, files: treeAt(repository, tree), remote, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

/** A checkout as it stands, uncommitted and untracked files included. It is not changed. */
export async function openLocalProject(clone: Repository, remote?: RepoRef): Promise<Project> {
  const commit = await findCommit(clone, "HEAD");
  const { tree, repository, dispose } = await snapshot(clone);
  const name = remote ? formatRepo(remote) : redact(basename(clone.root));
  return { name, repository, commit, tree, files: treeAt(repository, tree), remote, dispose };
}

/** Runs `work` on a checkout as it stands now. Later edits do not show in the project's `files`. */
export async function withLocalProject<T>(clone: Repository, work: (project: Project) => Promise<T>): Promise<T> {
  const project = await openLocalProject(clone);
  try {
    return await work(project);
  } finally {
    await project.dispose();
  }
}
