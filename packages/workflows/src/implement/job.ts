import { durableClone } from "@planwerk/checks";
import { usageError } from "@planwerk/core";
import {
  committer,
  fetchRefs,
  openRepository,
  type Repository,
  resolveCommit,
  type TreeReader,
  treeAt,
} from "@planwerk/git";
import { createPublisher, type GitHubClient, type Publisher, type RepoRef } from "@planwerk/github";
import type { IssueContext } from "../issue/context.js";
import type { Run } from "../runs/run.js";
import type { Services, Surroundings } from "../stages/services.js";
import type { ImplementOptions, ImplementRequest } from "./options.js";
import type { Subject } from "./subject.js";

/** What every stage works with, and none changes. */
export interface Job {
  subject: Subject;
  options: ImplementOptions;
  services: Services;
  run: Run;
  /** The user's checkout, or planwerk's own clone. */
  source: Repository;
  isOwnClone: boolean;
  base: string | undefined;
  /** Absent for a task or a plan, which need no GitHub. */
  remote?: { context: IssueContext; github: GitHubClient; publisher: Publisher };
}

/** Opens the repository, and for an issue fetches the base and the issue's branches. */
export async function openJob(
  request: ImplementRequest,
  given: Pick<Job, "subject" | "options" | "services" | "run">,
): Promise<Job> {
  const { env, signal } = given.services;
  if (!("issue" in request)) {
    const source = await openRepository(request.directory, { env, signal });
    await Promise.all([committer(source), resolveCommit(source, "HEAD")]);
    return { ...given, source, isOwnClone: false, base: given.options.base };
  }
  const { issue: context, github, directory } = request;
  const git = { env, signal, auth: github.gitAuth };
  const base = await baseBranch(github, context.issue, given.options.base);
  const source = await (directory ? openRepository(directory, git) : durableClone(github.cloneUrl(context.issue), git));
  await committer(source);
  const branches = [base, `${given.subject.branchPrefix}*`];
  if (directory)
    await fetchRefs(
      source,
      branches.map((name) => `+refs/heads/${name}:refs/remotes/origin/${name}`),
    );
  return {
    ...given,
    source,
    isOwnClone: !directory,
    base,
    remote: { context, github, publisher: createPublisher(github) },
  };
}

/** The files that a run on an issue starts from in planwerk's own clone, such as the config that holds for it. */
export async function baseFiles(
  { issue: { issue }, github }: Extract<ImplementRequest, { issue: unknown }>,
  { base }: Pick<ImplementOptions, "base">,
  { env, signal }: Surroundings = {},
): Promise<TreeReader> {
  const branch = await baseBranch(github, issue, base);
  const clone = await durableClone(github.cloneUrl(issue), { env, signal, auth: github.gitAuth });
  return treeAt(clone, await resolveCommit(clone, `origin/${branch}`));
}

async function baseBranch(github: GitHubClient, repository: RepoRef, named: string | undefined): Promise<string> {
  const base = named?.replace(/^origin\//, "") ?? (await github.getRepository(repository)).defaultBranch;
  if (!base) throw usageError("implement.no-base", "The repository has no branch yet.", "Push a first commit.");
  return base;
}

/** The models that have answered in a pass of this run. */
export function modelsOf({ run }: Job, pass: { name: string }): string[] {
  return run.usage().passes.flatMap(({ name, model }) => (name === pass.name && model) || []);
}

export function warn({ services }: Job, message: string): void {
  services.onEvent?.({ type: "warning", message });
}
