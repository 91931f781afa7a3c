import { durableClone, type Workspace } from "@planwerk/checks";
import { usageError } from "@planwerk/core";
import {
  committer,
  defaultBranch,
  fetchRefs,
  findCommit,
  openRepository,
  type Repository,
  resolveCommit,
  type TreeReader,
  temporaryWorktree,
  treeAt,
} from "@planwerk/git";
import { createPublisher, type GitHubClient, type Publisher, type RepoRef } from "@planwerk/github";
import type { Guidance } from "@planwerk/prompts";
import type { IssueContext } from "../issue/context.js";
import type { PlanProject } from "../plan/plan.js";
import type { Run } from "../runs/run.js";
import { type Change, commitMessages } from "../stages/change.js";
import { withEditingGround } from "../stages/editing-ground.js";
import { openLocalChange } from "../stages/local-change.js";
import type { Site } from "../stages/run-pass.js";
import type { Services, Surroundings } from "../stages/services.js";
import type { ImplementOptions, ImplementRequest } from "./options.js";
import type { State } from "./state.js";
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

/** The prepared workspace, for the stages that come after it. */
export interface Place {
  workspace: Workspace;
  repository: Repository;
}

export async function placeOf({ source }: Job, { workspace }: State): Promise<Place> {
  if (!workspace) throw new Error("The workspace stage has not run.");
  return { workspace, repository: await openRepository(workspace.path, source.options) };
}

/** Runs `work` on the code as it stands: the workspace, or before there is one, a temporary checkout of the base. */
export async function withCode<T>(job: Job, state: State, work: (project: PlanProject) => Promise<T>): Promise<T> {
  const { source, base } = job;
  if (state.workspace) {
    const { repository, workspace } = await placeOf(job, state);
    return work({ repository, files: treeAt(repository, workspace.base_revision), commit: workspace.base_revision });
  }
  const commit =
    (base && (await findCommit(source, `refs/remotes/origin/${base}`))) ||
    (await resolveCommit(source, base ?? (await defaultBranch(source)).ref));
  const { repository, dispose } = await temporaryWorktree(source, commit);
  return work({ repository, files: treeAt(repository, commit), commit }).finally(dispose);
}

/** Runs `work` with what an editing session is told, all of it read at the base, and where it runs. */
export function withEditingSite<T>(
  { options, services }: Job,
  { repository, workspace }: Place,
  work: (guidance: Guidance, site: Site) => Promise<T>,
): Promise<T> {
  return withEditingGround(
    repository,
    { rulesRef: workspace.base_revision, knowledge: options.knowledge },
    services,
    work,
  );
}

/** Runs `work` on what is to be delivered: the commits, or the files where nothing may be committed. */
export async function withChange<T>(job: Job, state: State, work: (change: Change) => Promise<T>): Promise<T> {
  const { repository, workspace } = await placeOf(job, state);
  const { base_revision: base, branch } = workspace;
  const intent = { title: job.subject.title, body: job.subject.instructions };
  if (!workspace.authority.commit) {
    const change = await openLocalChange(workspace.path, { base }, job.services);
    return work({ ...change, intent: { ...intent, commits: [] } }).finally(change.dispose);
  }
  const [head = "", tree = ""] = (await repository.run(["rev-parse", "HEAD", "HEAD^{tree}"])).split("\n");
  const commits = await commitMessages(repository, base, head);
  const rules = { rulesRef: base, rules: treeAt(repository, base) };
  const dispose = async (): Promise<void> => undefined;
  return work({
    name: branch,
    repository,
    base,
    head,
    tree,
    ...rules,
    intent: { ...intent, commits },
    branch,
    dispose,
  });
}

/** Names what is to be delivered. */
export function treeOf(job: Job, state: State): Promise<string> {
  const { workspace } = state;
  if (workspace?.authority.commit) return job.source.run(["rev-parse", "HEAD^{tree}"], { cwd: workspace.path });
  return withChange(job, state, async ({ tree }) => tree);
}

/** The models that have answered in a pass of this run. */
export function modelsOf({ run }: Job, pass: { name: string }): string[] {
  return run.usage().passes.flatMap(({ name, model }) => (name === pass.name && model) || []);
}

export function warn({ services }: Job, message: string): void {
  services.onEvent?.({ type: "warning", message });
}
