import * as z from "zod";
import { BranchState, type PullJob } from "../pull-work/job.js";
import { Concern } from "../stages/concerns.js";
import type { Outcome as StageOutcome } from "../stages/driver.js";
import { RebasedCommit, type RebaseOptions, RebaseResult } from "./result.js";

const Original = z.object({ sha: z.string(), subject: z.string() });

export const State = BranchState.extend({
  ...RebaseResult.pick({ outcome: true, onto: true, old_head: true, dropped: true, verification: true }).shape,
  /** Where the branch started before the rebase. */
  old_base: z.string(),
  /** The worktree's last commit. */
  tip: z.string(),
  /** Still to replay. While `conflicts` has files, the first is half applied. */
  todo: z.array(Original),
  conflicts: z.array(z.string()),
  commits: z.array(RebasedCommit),
  concerns: z.array(Concern),
  analysis: z.object({ summary: z.string(), recommendation: z.string() }).optional(),
  adjusted: z.boolean().optional(),
  obstacle: z.string().optional(),
  model: z.string().optional(),
});
export type State = z.infer<typeof State>;

export type Stage = "worktree" | "replay" | "resolve" | "analyse" | "adjust" | "verify" | "publish";
export type Outcome = StageOutcome<State, Stage>;
export type Job = PullJob<RebaseOptions>;

/** Goes to the first stage whose work is not done, so a kept result can be taken further with other options. */
export function onward({ options }: Job, before: State, update: Partial<State> = {}): Outcome {
  const { todo, analysis, adjusted, commits, verification } = { ...before, ...update };
  const to = (next: Stage): Outcome => ({ next, update });
  if (todo.length > 0) return to("replay");
  if (options.analysis !== false && !analysis) return to("analyse");
  if (options.applyAdjustments && !adjusted && commits.some(({ adjustments }) => adjustments.length > 0))
    return to("adjust");
  const isEdited = commits.some((one) => one.resolutions.length > 0 || one.adjustments.some(({ applied }) => applied));
  return to(isEdited && verification === null ? "verify" : "publish");
}
