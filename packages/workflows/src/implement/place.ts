import { defaultBranch, findCommit, resolveCommit, temporaryWorktree, treeAt } from "@planwerk/git";
import type { Guidance } from "@planwerk/prompts";
import type { PlanProject } from "../plan/plan.js";
import { type Change, commitMessages } from "../stages/change.js";
import { withEditingGround } from "../stages/editing-ground.js";
import { openLocalChange } from "../stages/local-change.js";
import { type Place, placeOf } from "../stages/place.js";
import type { Site } from "../stages/run-pass.js";
import type { Job } from "./job.js";
import type { State } from "./state.js";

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
