import { usageError } from "@planwerk/core";
import { resolveCommit, uncommittedPaths } from "@planwerk/git";
import { formatItem } from "@planwerk/github";
import * as z from "zod";
import { workOnPull } from "../pull-work/job.js";
import { countsMarker, moveLocalBranch, postOnPull, pushToPull } from "../pull-work/publish.js";
import { lastPushed, noteForeignCommits } from "../pull-work/pushes.js";
import type { PullTarget } from "../pull-work/target.js";
import { describeFailures, verifyCommit } from "../pull-work/verify.js";
import { equip, makeWorktree } from "../pull-work/worktree.js";
import { type Concern, weakenings } from "../stages/concerns.js";
import type { Pipeline } from "../stages/driver.js";
import { short } from "../stages/markdown.js";
import { type Place, placeOf } from "../stages/place.js";
import type { Services } from "../stages/services.js";
import { adjust, analyse } from "./analyse.js";
import { rebaseMarkdown } from "./markdown.js";
import { previewRebase } from "./preview.js";
import { replay, resolve } from "./replay.js";
import type { RebaseOptions, RebaseResult } from "./result.js";
import { type Job, type Outcome, onward, type Stage, State } from "./state.js";

/**
 * Rebases a pull request onto its base, commit by commit. Without `push` the result stays in its worktree, and a later
 * call with `push` publishes that very result if neither branch has moved.
 */
export function rebase(target: PullTarget, options: RebaseOptions, services: Services): Promise<RebaseResult> {
  return workOnPull(
    { name: "rebase", revision: 1, pipeline, conclude, markdown: rebaseMarkdown },
    target,
    options,
    services,
  );
}

async function pipeline(job: Job): Promise<Pipeline<State, Stage>> {
  const { up_to_date, ...plan } = await previewRebase(job, job.options);
  const head = job.pull.head.sha;
  const nothingYet = { conflicts: [], commits: [], concerns: [], verification: null };
  const outcome = up_to_date ? "up-to-date" : "rebased";
  return {
    state: State,
    first: "worktree",
    initial: { ...plan, ...nothingYet, outcome, head, old_head: head, basis: plan.onto.sha, tip: plan.onto.sha },
    stages: {
      async worktree(state) {
        if (up_to_date) return { next: null };
        return {
          next: "replay",
          update: { workspace: { ...(await makeWorktree(job, head)), base_revision: state.onto.sha } },
        };
      },
      replay: (state) => replay(job, state),
      resolve: (state) => resolve(job, state),
      analyse: (state) => analyse(job, state),
      adjust: (state) => adjust(job, state),
      verify: (state) => verify(job, state),
      publish: (state) => publish(job, state),
    },
    commit: async (state) => state.tip,
    async onResume(state, { next }) {
      if (next !== "publish" || lastPushed(job.run) === head) return undefined;
      // A person may have committed in the kept worktree.
      const place = await placeOf(job, state);
      await refuseUncommitted(job, place);
      const tip = await resolveCommit(place.repository, "HEAD");
      if (tip !== state.tip) noteForeignCommits(job.run);
      return onward(job, state, { tip });
    },
  };
}

/** What an install or a check had left in the worktree when the result was ready. */
const LITTER = "litter";

/** The later stages reset and clean the worktree, which would cost a person the edits that they made there. */
async function refuseUncommitted({ run }: Job, { repository, workspace }: Place): Promise<void> {
  const litter = run.recall(LITTER, z.array(z.string()));
  const edited = litter ? (await uncommittedPaths(repository)).filter((path) => !litter.includes(path)) : [];
  if (edited.length === 0) return;
  throw usageError(
    "rebase.uncommitted",
    `${workspace.path} has uncommitted changes: ${edited.slice(0, 10).join(", ")}.`,
    "Commit or remove them, then run the command again.",
  );
}

/** A failure is reported and not repaired: it may be the pull request's own, and `fix` has CI's word on it. */
async function verify(job: Job, state: State): Promise<Outcome> {
  const place = await placeOf(job, state);
  await equip(job, place);
  const { reason, related_failures, caveats } = await verifyCommit(job, place, { base: state.onto.sha });
  const message = describeFailures("Local checks fail on the rebased branch:", related_failures);
  // Each edit was searched for lost tests when it was made.
  const redefined = weakenings(caveats.filter(({ kind }) => kind === "definition-edited"));
  const isRaisedAgain = (concern: Concern): boolean =>
    concern.needs === "ci" || redefined.some((one) => one.message === concern.message);
  const others = [...state.concerns.filter((concern) => !isRaisedAgain(concern)), ...redefined];
  const concerns = message ? [...others, { needs: "ci", kind: "checks", message } as const] : others;
  return onward(job, state, { verification: reason, concerns });
}

async function publish(job: Job, state: State): Promise<Outcome> {
  job.run.keep(LITTER, await uncommittedPaths((await placeOf(job, state)).repository));
  // A concern is on record before the commit that it is about can go green.
  if (!job.options.push || state.concerns.length > 0) await report(job, state);
  if (!job.options.push) {
    await moveLocalBranch(job, state.head, state.tip);
    return { next: "publish", halt: true };
  }
  // The pull request keeps its base, so a merge would take the other branch's commits along.
  if (state.onto.branch !== job.pull.base.ref) noteForeignCommits(job.run);
  await pushToPull(job, state, state.tip, Object.fromEntries(state.commits.map(({ old_sha, sha }) => [old_sha, sha])));
  await report(job, { ...state, head: state.tip });
  return { next: null, update: { head: state.tip } };
}

/** A rebase that git did alone speaks for itself. */
async function report(job: Job, state: State): Promise<void> {
  if (state.model === undefined) return;
  const result = { ...conclude(job, state), kept: null };
  const adjustments = result.commits.flatMap((commit) => commit.adjustments).length;
  await postOnPull(job, {
    kind: `rebase-report-${short(state.old_head)}`,
    phrase: "Rebase report generated by",
    body: [rebaseMarkdown(result), countsMarker("rebase", { commits: result.commits.length, adjustments })],
    model: state.model,
    concerns: state.concerns,
  });
}

function conclude({ run, pull }: Job, state: State): RebaseResult {
  const { outcome, onto, old_head, tip, workspace, commits, dropped, verification, concerns, analysis } = state;
  const isRebased = outcome === "rebased";
  const pushed = isRebased && state.head === tip;
  const words = {
    rebased: analysis ?? { summary: "", recommendation: "" },
    "up-to-date": { summary: `The branch already has all of ${onto.branch}.`, recommendation: "" },
    empty: {
      summary: `${onto.branch} already has every change of the branch.`,
      recommendation: "Close the pull request.",
    },
    blocked: { summary: state.obstacle ?? "", recommendation: "Rebase it yourself. The pull request is as it was." },
  };
  return {
    version: 1,
    run: run.id,
    pull_request: formatItem(pull),
    outcome,
    onto,
    old_head,
    head: isRebased ? tip : old_head,
    pushed,
    kept: isRebased && !pushed && workspace ? { path: workspace.path, branch: workspace.branch } : null,
    commits: isRebased ? commits : [],
    dropped,
    verification,
    concerns,
    ...words[outcome],
    usage: run.usage(),
  };
}
