import { PlanwerkError, usageError } from "@planwerk/core";
import { openRepository, type Repository, uncommittedPaths } from "@planwerk/git";
import { formatRepo, type GitHubClient, parseRepoRef, type RepoRef, sameRepository } from "@planwerk/github";
import { openLocalProject, openRemoteProject, type Project } from "@planwerk/workflows/stages";
import { baseConfig, configIn } from "./config/load.js";
import type { Config } from "./config/schema.js";
import type { LocalFlags } from "./flags/local.js";
import { githubFor, referenceContext } from "./github.js";
import type { Invocation } from "./invocation.js";
import { runnerFor, surroundings } from "./services.js";
import { canAsk, confirm } from "./terminal/questions.js";

export interface ProjectTarget {
  /** An argument as typed, or a reference such as an issue's. Without one, the project is this checkout. */
  repository?: string | RepoRef;
  /** Saves a second search for the token when the caller has a client. */
  github?: GitHubClient;
  /** Checks Claude Code before anything is fetched. */
  needsModel: boolean;
}

export interface OpenProject {
  project: Project;
  /** The user's own file in their checkout, and the default branch's in a fresh one. */
  config: Config;
  /** The user's checkout, when that is what is read. */
  clone?: Repository;
}

/** Runs `work` on a fresh checkout of the repository that is named. With `--local`, or with no name, on this one. */
export async function withProject<T>(
  invocation: Invocation<LocalFlags>,
  target: ProjectTarget,
  work: (opened: OpenProject) => Promise<T>,
): Promise<T> {
  const { project, clone } = await open(invocation, target);
  try {
    const config = await (clone ? configIn(clone.root) : baseConfig(project.files));
    return await work({ project, config, clone });
  } finally {
    await project.dispose();
  }
}

/** The clone that `--local` means. It must be one of `named`, and the user must accept its uncommitted files. */
export async function localClone(invocation: Invocation<LocalFlags>, named?: RepoRef): Promise<Repository> {
  const { clone, repository: origin } = await referenceContext(invocation);
  if (named && !(origin && sameRepository(named, origin))) {
    const hint = "Run the command in its clone, or leave out --local.";
    throw usageError("cli.wrong-clone", `This directory is not a clone of ${formatRepo(named)}.`, hint);
  }
  const { cwd, env, signal, flags } = invocation;
  const checkout = clone ?? (await openRepository(cwd, { env, signal }));
  if (flags.local && !flags.force) await acceptUncommitted(invocation, checkout);
  return checkout;
}

/** The project's place on GitHub, for a flag that writes there. It asks once, so that a bad token fails before the work. */
export async function githubOf(
  invocation: Invocation,
  { remote: repository }: Project,
  flag: string,
): Promise<{ github: GitHubClient; repository: RepoRef }> {
  if (!repository) {
    const hint = "Add a GitHub remote named origin, or name the repository.";
    throw usageError("cli.no-remote", `${flag} needs a repository on GitHub, and this checkout has none.`, hint);
  }
  const github = await githubFor(invocation, repository.host);
  await github.getRepository(repository);
  return { github, repository };
}

async function open(
  invocation: Invocation<LocalFlags>,
  { repository, github, needsModel }: ProjectTarget,
): Promise<Omit<OpenProject, "config">> {
  const context = await referenceContext(invocation);
  const named = typeof repository === "string" ? parseRepoRef(repository, context) : repository;
  if (!named || invocation.flags.local) {
    const clone = await localClone(invocation, named);
    return { clone, project: await openLocalProject(clone, context.repository) };
  }
  if (needsModel) await runnerFor(invocation).preflight();
  const client = github ?? (await githubFor(invocation, named.host));
  return { project: await openRemoteProject(named, client, surroundings(invocation)) };
}

async function acceptUncommitted(invocation: Invocation, clone: Repository): Promise<void> {
  const count = (await uncommittedPaths(clone)).length;
  if (count === 0) return;
  const problem = `This clone has ${count} uncommitted ${count === 1 ? "file" : "files"}.`;
  const hint = "Commit your work, leave out --local, or add --force to go on with it. Nothing is discarded.";
  if (!canAsk()) throw usageError("cli.dirty-tree", problem, hint);
  if (await confirm(invocation, `${problem} Go on with the files as they are?`)) return;
  throw new PlanwerkError("cli.dirty-tree", problem, { hint, kind: "cancelled" });
}
