import { durableClone } from "@planwerk/checks";
import { usageError } from "@planwerk/core";
import { fetchRefs, findCommit, type Repository, resolveCommit, withOptions } from "@planwerk/git";
import { formatItem, type GitHubClient, type ItemRef, type PullRequest } from "@planwerk/github";
import type { Surroundings } from "../stages/services.js";

export interface PullRequestOptions {
  github: GitHubClient;
  /** A clone of the user's to make the worktree from. Its own branch follows the result if it holds nothing else. */
  local?: Repository;
  /** Accepts a branch whose author lacks write access. Sessions and checks then run that person's code. */
  allowUntrusted?: boolean;
  /** `false` accepts a branch that may not be pushed to. */
  push?: boolean;
}

/** An open pull request that may be worked on, fetched. */
export interface PullTarget {
  pull: PullRequest;
  github: GitHubClient;
  /** The user's clone, or planwerk's own. Nothing is edited in it. */
  source: Repository;
  isLocal: boolean;
  /** The tip of the base branch, where rules and the config are read. */
  baseTip: string;
}

/** The first argument of `fix`, `address` and `rebase`. It refuses before it fetches anything. */
export async function openPull(
  reference: ItemRef,
  { github, local, allowUntrusted, push = true }: PullRequestOptions,
  { env, signal }: Surroundings = {},
): Promise<PullTarget> {
  const pull = await github.getPull(reference);
  if (pull.state !== "open") {
    throw usageError("pull.not-open", `${formatItem(pull)} is ${pull.state}.`, "Name an open pull request.");
  }
  if (!allowUntrusted) await refuseUntrusted(github, pull);
  if (push) await refuseUnpushable(github, pull);

  const git = { env, signal, auth: github.gitAuth };
  const source = local ? withOptions(local, git) : await durableClone(github.cloneUrl(pull), git);
  const baseTip = await fetchBranch({ source, isLocal: local !== undefined }, pull.base.ref);
  await fetchHead(source, pull);
  return { pull, github, source, isLocal: local !== undefined, baseTip };
}

/** The tip of a branch of `origin`. planwerk's own clone has fetched them all when it was opened. */
export async function fetchBranch(
  { source, isLocal }: Pick<PullTarget, "source" | "isLocal">,
  name: string,
): Promise<string> {
  const ref = `refs/remotes/origin/${name}`;
  if (isLocal) await fetchRefs(source, [`+refs/heads/${name}:${ref}`]);
  return resolveCommit(source, ref);
}

/** Never by the head branch's name: a fork's `main` is not this repository's. */
export async function fetchHead(source: Repository, { number, head }: PullRequest): Promise<void> {
  if (!(await findCommit(source, head.sha))) await fetchRefs(source, [`refs/pull/${number}/head`, head.sha]);
}

async function refuseUntrusted(github: GitHubClient, pull: PullRequest): Promise<void> {
  // Anybody can open a pull request from somebody else's fork, whose owner still decides what it holds.
  const forkOwner = pull.isFork ? pull.head.repository?.owner : undefined;
  const people = new Set([pull.author.login, forkOwner ?? pull.author.login]);
  if (pull.isOwn) people.delete(pull.author.login);
  for (const login of people) {
    if (await github.canWrite(pull, login)) continue;
    throw usageError(
      "pull.untrusted",
      `The branch of ${formatItem(pull)} is ${login}'s, who has no write access, and working on it runs its code.`,
      "Read the change, then add --allow-untrusted.",
    );
  }
}

async function refuseUnpushable(github: GitHubClient, pull: PullRequest): Promise<void> {
  const { repository, ref } = pull.head;
  const refuse = (problem: string, hint: string): Error =>
    usageError("pull.unpushable", `planwerk will not push to ${formatItem(pull)}: ${problem}`, hint);
  if (!repository) throw refuse("its fork was deleted.", "Open another pull request from a branch that exists.");
  if ((await github.getRepository(repository)).defaultBranch === ref) {
    throw refuse(`${ref} is the default branch of its repository.`, "Open the pull request from another branch.");
  }
  if (!pull.isFork || pull.isOwn || pull.maintainerCanModify) return;
  if (await github.canWrite(repository, await github.getViewerLogin())) return;
  throw refuse("its fork does not allow it.", "Ask the author to allow edits by maintainers.");
}
