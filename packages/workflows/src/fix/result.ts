import { Usage } from "@planwerk/runner";
import * as z from "zod";
import { Edit } from "../pull-work/edit.js";
import type { PullOptions } from "../pull-work/job.js";
import { CiReading } from "../stages/ci.js";
import type { CiFailure } from "../stages/ci-failures.js";
import type { WatchOptions } from "../stages/ci-watch.js";
import { Concern } from "../stages/concerns.js";

export interface FixOptions extends PullOptions, WatchOptions {
  /** How many fixes may be pushed. Defaults to 5. */
  maxIterations?: number;
  /** `false` adds commits even on the account's own branch. */
  fixup?: boolean;
  /** Asked before each fix. */
  confirm?(failures: readonly CiFailure[]): Promise<boolean>;
}

export const FixIteration = Edit.extend({
  number: z.int(),
  red_head: z.string(),
  causes: z.array(z.object({ check: z.string(), cause: z.string() })),
  rewritten: z.record(z.string(), z.string()).describe("The new SHA of each commit that the fold replaced"),
  pushed: z.boolean(),
});
export type FixIteration = z.infer<typeof FixIteration>;

export const FixOutcome = z.union([
  z.literal("green"),
  z.literal("unrelated").describe("Every failure is one that the base shares"),
  z.literal("red").describe("The fixes are used up, or a person declined the next"),
  z.enum(["unchanged", "refused", "blocked"]).describe("How the last iteration ended"),
  z.enum(["pending", "waiting", "cancelled", "skipped", "none"]).describe("CI's state when the wait ended"),
  z.literal("closed").describe("The pull request was closed or merged meanwhile"),
]);
export type FixOutcome = z.infer<typeof FixOutcome>;

export const FixResult = z.object({
  version: z.literal(1),
  run: z.string(),
  pull_request: z.string(),
  outcome: FixOutcome,
  summary: z.string(),
  next_step: z.string().nullable(),
  ci: CiReading.describe("The last look at CI"),
  iterations: z.array(FixIteration),
  concerns: z.array(Concern),
  usage: Usage,
});
export type FixResult = z.infer<typeof FixResult>;
