import { usageError } from "@planwerk/core";
import { resolveCommit } from "@planwerk/git";
import { hasOpenEdits, lastSettled } from "../stages/editing.js";
import { placeOf } from "../stages/place.js";
import { type Job, warn } from "./job.js";
import { catchUp } from "./remote-branch.js";
import { NO_PROGRESS, type Outcome, type StageName, type State } from "./state.js";
import { establish } from "./workspace.js";

export function basisOf({ subject, options }: Pick<Job, "subject" | "options">): State["basis"] {
  return {
    digest: subject.digest,
    plan_reuse: options.planReuse !== false,
    checks: JSON.stringify(options.checks ?? null),
  };
}

/** The request has changed, or the user has just asked for a fresh plan. */
export function needsAnotherPlan({ basis: before }: State, now: State["basis"]): boolean {
  return before.digest !== now.digest || (before.plan_reuse && !now.plan_reuse);
}

/** Compares a stopped run with the issue and the branch as they are, and goes back as far as they have changed. */
export async function resume(
  job: Job,
  state: State,
  at: { next: StageName; commit: string | null },
): Promise<Outcome | undefined> {
  const basis = basisOf(job);
  const update: Partial<State> = {};
  // A person has had their turn, so the bounds start again.
  if (state.stop) Object.assign(update, { stop: undefined, earlier_challenges: state.challenges.length, replans: 0 });
  if (basis.checks !== state.basis.checks) Object.assign(update, { basis, checks: undefined, checked_tree: undefined });
  let hasMoved = false;
  if (state.workspace) {
    const { workspace, moved } = await reopen(job, state, at.commit);
    hasMoved = moved;
    if (JSON.stringify(workspace.authority) !== JSON.stringify(state.workspace.authority)) update.workspace = workspace;
  }

  if (needsAnotherPlan(state, basis)) {
    warn(job, "The plan no longer answers the request, so the work is planned again.");
    return { next: "plan", update: { ...update, ...NO_PROGRESS, basis, replan: undefined, advice: undefined } };
  }
  if (hasMoved && at.next !== "plan" && at.next !== "approve") {
    warn(job, "The branch has changed since the last checkpoint, so what was finished there is not taken on trust.");
    return { next: "workspace", update: { ...update, ...NO_PROGRESS } };
  }
  // A checkpoint ends what the stopped stage has recorded, so there is none without a reason.
  return Object.keys(update).length > 0 ? { next: at.next, update } : undefined;
}

async function reopen(job: Job, state: State, commit: string | null) {
  const { run, source } = job;
  if (state.workspace?.repository !== source.root) {
    throw usageError(
      "implement.elsewhere",
      `Run ${run.id} is unfinished, and works in ${state.workspace?.path}.`,
      `Go on there with \`planwerk runs resume ${run.id}\`, or start another run with --no-resume.`,
    );
  }
  const workspace = await establish(job, state);
  const place = await placeOf(job, { ...state, workspace });
  if (await catchUp(job, place)) return { workspace, moved: true };
  const head = await resolveCommit(place.repository, "HEAD");
  return { workspace, moved: !hasOpenEdits(run) && head !== commit && head !== lastSettled(run) };
}
