import { BOUNDS } from "../stages/bounds.js";
import type { Job } from "./job.js";
import { treeOf } from "./place.js";
import type { Round } from "./result.js";
import type { Outcome, StageName, State } from "./state.js";

/** Goes to the first stage whose work is not done, so a resumed run and a clean one choose alike. */
export async function onward(job: Job, state: State, update: Partial<State> = {}): Promise<Outcome> {
  return { next: await firstUndone(job, { ...state, ...update }), update: { advice: undefined, ...update } };
}

async function firstUndone(job: Job, state: State): Promise<StageName> {
  const { options, subject } = job;
  const { report, rounds } = state;
  if (!report) return options.document && state.documented !== state.plan?.digest ? "document" : "implement";
  if (rounds.at(-1)?.fixes.some(({ status }) => status === "pending")) return "apply";
  if (!state.checked_tree) return "check";
  if (options.simplify !== false && rounds.length === 0) return "simplify";
  if (options.review !== false && needsReview(rounds, options.maxReviewIterations)) return "review";
  const tree = await treeOf(job, state);
  if (state.checked_tree !== tree) return "check";
  if (options.verify && subject.criteria.length > 0 && state.verified_tree !== tree) return "verify";
  return "push";
}

function needsReview(rounds: readonly Round[], most: number = BOUNDS.reviewRounds): boolean {
  const done = rounds.filter(({ kind }) => kind === "review").length;
  return done === 0 || (done < most && unreviewedRounds(rounds).length > 0);
}

/** The rounds whose fixes no review has looked at. */
export function unreviewedRounds(rounds: readonly Round[]): Round[] {
  const lastReview = rounds.findLastIndex(({ kind }) => kind === "review");
  return rounds.slice(Math.max(lastReview, 0)).filter(({ since }) => since !== undefined);
}
