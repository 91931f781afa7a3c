import { claimBlocker, commandLine } from "@planwerk/checks";
import { changedPaths, commitsBetween, uncommittedPaths } from "@planwerk/git";
import { type ImplementInput, type ImplementReply, implementerAgent, implementPass } from "@planwerk/prompts";
import { issueView } from "../issue/view.js";
import { BOUNDS } from "../stages/bounds.js";
import { claimOfSession } from "../stages/challenge.js";
import type { Concern } from "../stages/concerns.js";
import { beginEdits, runEditing, settleEdits } from "../stages/editing.js";
import { type Place, placeOf } from "../stages/place.js";
import { blockedAt } from "./blocker.js";
import { criteriaFrom } from "./criteria.js";
import { type Job, warn } from "./job.js";
import { watchLitter } from "./litter.js";
import { onward } from "./onward.js";
import { withChange, withEditingSite } from "./place.js";
import { planAgain } from "./planning.js";
import { postedAccount } from "./posted.js";
import type { Criterion } from "./result.js";
import { NO_PROGRESS, type Outcome, type State } from "./state.js";

/** The implementing session. What it leaves is committed whatever it claims. */
export async function build(job: Job, state: State): Promise<Outcome> {
  const { options, run, services } = job;
  const place = await placeOf(job, state);
  const { repository, workspace } = place;
  const editedLitter = await watchLitter(job, state, place);
  const { reply, model } = await withEditingSite(job, place, async (guidance, site) => {
    const input = { ...(await inputFor(job, state, place)), guidance };
    const agents = options.orchestrate ? { implementer: implementerAgent(input) } : undefined;
    const timeoutMs = options.timeoutMs ?? BOUNDS.implementTimeoutMs;
    return runEditing({ pass: implementPass, input, site: { ...site, agents, timeoutMs } }, repository, run, services);
  });
  const settling = { base: workspace.base_revision, message: reply.title, commit: workspace.authority.commit };
  await settleEdits(repository, { ...settling, also: await editedLitter() }, run);

  const criteria = criteriaFrom(job.subject.criteria, reply.criteria, "implementer");
  const { next, update } = await judgeClaim(job, state, reply, criteria);
  const models = [...new Set([...state.models, model])];
  const { work_packages } = reply;
  return { next, update: { ...NO_PROGRESS, work_packages, criteria, models, advice: undefined, ...update } };
}

async function inputFor(job: Job, state: State, { repository, workspace }: Place): Promise<ImplementInput> {
  const { subject, remote, options, services } = job;
  const { foreign } = await beginEdits(repository, job.run);
  const commits = (await commitsBetween(repository, workspace.base_revision, "HEAD")).map(
    ({ sha, subject }) => `${sha.slice(0, 12)} ${subject}`,
  );
  const theirs = new Set(foreign);
  const uncommitted = (await uncommittedPaths(repository)).filter((path) => !theirs.has(path));
  return {
    instructions: subject.instructions === state.plan?.text ? undefined : subject.instructions,
    issue: remote && issueView(remote.context, services),
    criteria: subject.criteria,
    plan: state.plan?.text,
    checks: state.checks?.checks.map(commandLine),
    earlier: { commits, uncommitted, account: workspace.adopted ? await postedAccount(job) : undefined },
    advice: state.advice,
    foreign,
    committer: workspace.authority.commit ? "session" : "program",
    orchestrate: options.orchestrate,
  };
}

/** The reply's own lists decide whether the work is complete, and not its status word. */
async function judgeClaim(job: Job, state: State, reply: ImplementReply, criteria: Criterion[]): Promise<Outcome> {
  const { status, title, summary, deviations, noticed, work_packages, plan_conflict } = reply;
  const missing = [
    ...work_packages.flatMap(({ name, done }) => (done ? [] : name)),
    ...criteria.flatMap(({ number, status }) => (status === "partial" ? `AC ${number}` : [])),
  ];
  const claimsDone = status === "DONE" || status === "DONE_WITH_CONCERNS";
  const isComplete = missing.length === 0 && (claimsDone || (status === "PARTIAL" && work_packages.length > 0));

  if (!isComplete && plan_conflict && state.plan && state.replans < BOUNDS.replans) {
    const { next, update } = planAgain(state, { evidence: plan_conflict });
    return { next, update: { ...update, replans: state.replans + 1 } };
  }
  const source = "implement/implement";
  if (!isComplete && !claimsDone) {
    return blockedAt("implement", claimOfSession(source, { ...reply, summary: plan_conflict ?? summary }), status);
  }
  const changed = await withChange(job, state, ({ repository, base, head }) => changedPaths(repository, base, head));
  if (!isComplete || changed.length === 0) {
    const gap = isComplete ? "changed no file" : `left unfinished: ${missing.join(", ")}`;
    const claim = claimBlocker({ source, reason: `The session claimed ${status}, and ${gap}.`, evidence: [summary] });
    return blockedAt("implement", claim, isComplete ? "BLOCKED" : "PARTIAL");
  }

  if (!claimsDone)
    warn(job, "The session said PARTIAL and lists every part as done. That is read as DONE_WITH_CONCERNS.");
  const isUnexplained =
    status !== "DONE" && reply.concerns.length === 0 && criteria.every((one) => one.status !== "unproven");
  const messages = isUnexplained
    ? [`The session reported ${status}: ${reply.obstacle?.reason ?? summary}`]
    : reply.concerns;
  const concerns = messages.map((message): Concern => ({ needs: "person", kind: "session", message }));
  const report = { title, summary, deviations, noticed };
  return onward(job, state, { rounds: [], report, concerns, checked_tree: undefined });
}
