import { releaseWorkspace } from "@planwerk/checks";
import { usageError } from "@planwerk/core";
import { findCommit, findRepository } from "@planwerk/git";
import { formatItem } from "@planwerk/github";
import { withRun } from "../runs/run.js";
import { drive, recordedIn } from "../stages/driver.js";
import type { Services } from "../stages/services.js";
import { conclude } from "./conclude.js";
import { type Job, openJob } from "./job.js";
import { implementationMarkdown } from "./markdown.js";
import type { ImplementOptions, ImplementRequest } from "./options.js";
import { pipelineFor } from "./pipeline.js";
import type { Implementation, Stop } from "./result.js";
import { basisOf, needsAnotherPlan } from "./resume.js";
import { PIPELINE, State } from "./state.js";
import { saveStopped } from "./stop.js";
import { type Subject, subjectKey, subjectOf, unelaborated } from "./subject.js";

/** In a list of runs, these say more than the status does. */
const OUTCOMES: Partial<Record<Stop["cause"], string>> = {
  approval: "PARKED",
  cancelled: "CANCELLED",
  failure: "FAILED",
};

/**
 * Turns an issue into one draft pull request, or a task or plan into a verified local branch. Calling it again goes on
 * where it stopped. Blockers, limits and failed stages are results; wrong usage and cancellation are thrown, after the
 * work has been saved. Calls on different issues may run at once.
 */
export async function implement(
  request: ImplementRequest,
  options: ImplementOptions,
  services: Services,
): Promise<Implementation> {
  const subject = subjectOf(request);
  refuseWrongUse(request, options);
  if (options.verify && subject.criteria.length === 0) {
    services.onEvent?.({
      type: "warning",
      message: "There are no acceptance criteria, so --verify has nothing to judge.",
    });
  }
  const runRequest = {
    pipeline: PIPELINE,
    subject: await subjectKey(request, subject, services.env),
    title: subject.title,
    startedBy: options.startedBy,
    input: "issue" in request ? undefined : "task" in request ? request.task : request.plan,
    resume: options.runId ?? options.resume,
    stands: (recorded: unknown) => stillStands(State.safeParse(recorded).data, request, { subject, options, services }),
  };
  return withRun(runRequest, services, async (run) => {
    const job = await openJob(request, { subject, options, run, services: recordedIn(run, services) });
    const ending = await drive(pipelineFor(job), run, services);
    const finished = ending.next === null;
    const { state, rethrow } = finished ? { state: ending.state, rethrow: false } : await saveStopped(job, ending);
    const result = conclude(job, state);
    const outcome = (state.stop && OUTCOMES[state.stop.cause]) ?? result.status;
    run.append({ type: "ended", finished, outcome, report: implementationMarkdown(result) });
    if (rethrow) throw ending.error;
    if (finished) await tidy(job, state);
    return result;
  });
}

function refuseWrongUse(request: ImplementRequest, options: ImplementOptions): void {
  const refuse = (problem: string, hint: string): Error => usageError("implement.wrong-use", problem, hint);
  if ((options.commit || options.push) && options.workspace !== "default-branch") {
    throw refuse(
      "--commit and --push belong to --workspace default-branch.",
      "Leave them out: a work branch is always committed.",
    );
  }
  if (options.document && options.plan === false && !("plan" in request)) {
    throw refuse("With --no-plan there is no plan to document.", "Leave out one of --document and --no-plan.");
  }
  if (!("issue" in request)) return;
  const { issue } = request.issue;
  if (issue.state === "closed") throw refuse(`${formatItem(issue)} is closed.`, "Reopen it to have it implemented.");
  if (options.workspace && !request.directory)
    throw refuse("A workspace mode needs a checkout.", "Name its directory.");
  const refusal = options.allowUnelaborated ? undefined : unelaborated(issue);
  if (refusal) throw refusal;
}

/** A finished run answers the same request again for as long as its branch is unmoved and its pull request open. */
async function stillStands(
  state: State | undefined,
  request: ImplementRequest,
  { subject, options, services }: { subject: Subject; options: ImplementOptions; services: Services },
): Promise<boolean> {
  if (!state?.workspace || !state.head || needsAnotherPlan(state, basisOf({ subject, options }))) return false;
  // A result that nobody verified is no answer to a request that asks for it.
  if (options.verify && subject.criteria.length > 0 && !state.verified_tree) return false;
  if (state.pull_request && "issue" in request) {
    const pull = await request.github.getPull(state.pull_request);
    if (pull.state !== "open") return false;
    const commits = { head: pull.head.sha, origin: state.head };
    if (commits.head === commits.origin || (await options.acceptsHead?.(state.pull_request, commits))) return true;
    const message = `${formatItem(pull)} has changed since the last run finished, so another goes through it.`;
    services.onEvent?.({ type: "warning", message });
    return false;
  }
  const { repository: root, branch, authority } = state.workspace;
  // Work that was left uncommitted has no commit to tell it by.
  const repository = authority.commit ? await findRepository(root, services).catch(() => undefined) : undefined;
  return repository !== undefined && (await findCommit(repository, `refs/heads/${branch}`)) === state.head;
}

/** A worktree whose work is on origin is no longer needed. */
async function tidy({ source, isOwnClone }: Job, { workspace, pushed }: State): Promise<void> {
  if (!workspace || !pushed || workspace.repository !== source.root) return;
  const { released } = await releaseWorkspace(workspace, source.options);
  // Left in the clone, the branch would be stale once somebody rewrites it on origin.
  if (released && isOwnClone) await source.attempt(["update-ref", "-d", `refs/heads/${workspace.branch}`]);
}
