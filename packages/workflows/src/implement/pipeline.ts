import { findCommit } from "@planwerk/git";
import { claimOfFailure } from "../stages/challenge.js";
import type { Pipeline } from "../stages/driver.js";
import { applyFixes } from "./apply.js";
import { blockedAt, challenge } from "./blocker.js";
import { build } from "./build.js";
import { capture } from "./capture.js";
import { check } from "./check.js";
import { openPullRequest, push, report } from "./deliver.js";
import { recordPlan } from "./document.js";
import type { Job } from "./job.js";
import { approve, findOrMakePlan } from "./planning.js";
import { basisOf, resume } from "./resume.js";
import { review, simplify, verify } from "./review.js";
import { initialState, type StageName, State } from "./state.js";
import { prepare } from "./workspace.js";

/** The stages, in the order of a run that needs them all. `onward` chooses among those between `check` and `push`. */
export function pipelineFor(job: Job): Pipeline<State, StageName> {
  return {
    state: State,
    first: "plan",
    initial: initialState(basisOf(job)),
    stages: {
      plan: (state) => findOrMakePlan(job, state),
      approve: (state) => approve(job, state),
      workspace: (state) => prepare(job, state),
      document: (state) => recordPlan(job, state),
      implement: (state) => build(job, state),
      check: (state) => check(job, state),
      simplify: (state) => simplify(job, state),
      review: (state) => review(job, state),
      verify: (state) => verify(job, state),
      apply: (state) => applyFixes(job, state),
      push: (state) => push(job, state),
      "pull-request": (state) => openPullRequest(job, state),
      capture: (state) => capture(job, state),
      report: (state) => report(job, state),
      challenge: (state) => challenge(job, state),
    },
    commit: async ({ workspace }) => workspace && findCommit(job.source, `refs/heads/${workspace.branch}`),
    onResume: (state, at) => resume(job, state, at),
    onFailure: ({ stage, error, tried }) =>
      stage === "challenge" ? undefined : blockedAt(stage, claimOfFailure(`implement/${stage}`, error, tried)),
  };
}
