import { Adjustment } from "@planwerk/prompts";
import { Usage } from "@planwerk/runner";
import * as z from "zod";
import type { PullOptions } from "../pull-work/job.js";
import { Concern } from "../stages/concerns.js";

export interface RebaseOptions extends PullOptions {
  /** A branch of the repository. Defaults to the pull request's base. */
  onto?: string;
  push?: boolean;
  /** `false` does not compare the commits with what landed. */
  analysis?: boolean;
  applyAdjustments?: boolean;
  /** How many commits may conflict. Defaults to 10. */
  maxIterations?: number;
}

export const RebasedCommit = z.object({
  sha: z.string(),
  old_sha: z.string(),
  subject: z.string(),
  resolutions: z.array(z.object({ file: z.string(), note: z.string() })).describe("One for each file that conflicted"),
  analysed: z.boolean(),
  adjustments: z.array(Adjustment.extend({ applied: z.boolean().optional(), note: z.string().optional() })),
});
export type RebasedCommit = z.infer<typeof RebasedCommit>;

export const RebaseResult = z.object({
  version: z.literal(1),
  run: z.string(),
  pull_request: z.string(),
  outcome: z
    .enum(["rebased", "up-to-date", "empty", "blocked"])
    .describe(
      "`empty`: the base has every commit. `blocked`: a conflict was not resolved. Only `rebased` is ever pushed",
    ),
  onto: z.object({ branch: z.string(), sha: z.string() }),
  old_head: z.string(),
  head: z.string(),
  pushed: z.boolean(),
  kept: z.object({ path: z.string(), branch: z.string() }).nullable().describe("Where a result is that was not pushed"),
  commits: z.array(RebasedCommit),
  dropped: z.array(z.string()).describe("The subjects of merges, and of commits whose change the base has"),
  verification: z.string().nullable().describe("What the local checks said, if a session edited the branch"),
  concerns: z.array(Concern),
  summary: z.string(),
  recommendation: z.string(),
  usage: Usage,
});
export type RebaseResult = z.infer<typeof RebaseResult>;
