import { setFlagsFromString } from "node:v8";
import { usageError } from "@planwerk/core";
import { currentBranch, findRepository, type Repository, remoteUrl } from "@planwerk/git";
import {
  connectGitHub,
  formatRepo,
  type GitHubClient,
  type ItemRef,
  parseIssueRef,
  parsePullRef,
  parseRemote,
  parseRepoRef,
  type ReferenceContext,
  type RepoRef,
  sameRepository,
} from "@planwerk/github";
import type { Invocation } from "./invocation.js";
import { seconds } from "./terminal/describe.js";

/** The clone that the command was typed in, if any, and what it adds to a reference such as a bare number. */
export async function referenceContext({
  cwd,
  env,
  signal,
}: Invocation): Promise<ReferenceContext & { clone?: Repository }> {
  const clone = await findRepository(cwd, { env, signal });
  const origin = clone && (await remoteUrl(clone));
  return { env, clone, repository: origin ? parseRemote(origin, env) : undefined };
}

/** The repository that an argument names, or else `origin`. */
export async function namedRepository(invocation: Invocation, text: string | undefined): Promise<RepoRef> {
  return parseRepoRef(text, await referenceContext(invocation));
}

/** The issue that an argument names, and a client for its host. */
export async function namedIssue(
  invocation: Invocation,
  text: string,
): Promise<{ reference: ItemRef; github: GitHubClient }> {
  const reference = parseIssueRef(text, await referenceContext(invocation));
  return { reference, github: await githubFor(invocation, reference.host) };
}

export function githubFor({ env, signal, progress }: Invocation, host?: string): Promise<GitHubClient> {
  // Before Node 24, V8 spends a fifth of a short command on optimising the HTTP parser of `fetch`, and exits only after.
  if (Number.parseInt(process.versions.node, 10) < 24)
    setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  return connectGitHub({
    host,
    env,
    signal,
    onEvent: ({ ms, reason }) =>
      progress.onEvent({ type: "step", message: `Waiting ${seconds(ms)} for GitHub (${reason})` }),
  });
}

export interface NamedPull {
  reference: ItemRef;
  github: GitHubClient;
  /** With `--local`, the clone that the command was typed in. */
  local?: Repository;
}

/** The pull request that an argument names. With `--local` it must be `origin`'s, and defaults to the current branch's. */
export async function namedPull(
  invocation: Invocation<{ local?: boolean }>,
  text: string | undefined,
): Promise<NamedPull> {
  const context = await referenceContext(invocation);
  const named = text === undefined ? undefined : parsePullRef(text, context);
  if (named && !invocation.flags.local) return { reference: named, github: await githubFor(invocation, named.host) };

  const { clone, repository: origin } = context;
  if (!clone || !origin || (named && !sameRepository(named, origin))) {
    const message = `This directory is not a clone of ${named ? formatRepo(named) : "a GitHub repository"}.`;
    throw usageError(
      "cli.wrong-clone",
      message,
      "Run the command in its clone, or name the pull request without --local.",
    );
  }
  const github = await githubFor(invocation, origin.host);
  const branch = await currentBranch(clone);
  const reference =
    named ?? (branch ? await github.findPulls(origin, branch) : []).find(({ state }) => state === "open");
  if (reference) return { reference, github, local: clone };
  throw usageError("cli.no-pull", `${branch ?? "A detached HEAD"} has no open pull request.`, "Name the pull request.");
}
