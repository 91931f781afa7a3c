import { Finding } from "@planwerk/hygiene";
import * as z from "zod";

export const STATE_VERSION = 1;

/** The kinds of what a review posts. */
export const KIND = { summary: "review", finding: "finding", fixed: "fixed" } as const;

const Commit = z.string().regex(/^[0-9a-f]{40,64}$/);

/** A review that finished every pass, and how closely it looked. */
export const Checkpoint = z.object({
  head: Commit,
  base: Commit,
  depth: z.array(z.enum(["thorough", "specialists"])),
  ignore: z.array(z.string()),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

export const FixedFinding = Finding.pick({ title: true, file: true, severity: true }).extend({
  reason: z.string().describe("Why the defect is gone"),
  commit: Commit.describe("The commit at which it was found gone"),
  thread: z.string().optional().describe("The node id of its review thread"),
});
export type FixedFinding = z.infer<typeof FixedFinding>;

/** How a review of a pull request continues the earlier ones. */
export const FollowUp = z.object({
  since: Commit.optional().describe("Set when only what changed after this commit was sent"),
  whole_because: z.string().optional().describe("Why a later review sent the whole change again"),
  carried: z.array(z.string()).describe("The fingerprints of the findings that earlier reviews reported"),
  fixed: z.array(FixedFinding),
  checkpoint: Checkpoint.optional().describe("The last complete review, from which the next one starts"),
  provisional: z.array(z.string()).describe("The fingerprints of findings from unfinished reviews of this commit"),
});
export type FollowUp = z.infer<typeof FollowUp>;

/** What the summary comment hides. `state` is small enough to stay on the first part of a long one. */
export const SummaryData = z.object({
  state: z.object({ version: z.literal(STATE_VERSION), checkpoint: Checkpoint.optional() }),
  data: FollowUp.pick({ fixed: true, provisional: true }).extend({
    commit_sha: Commit,
    findings: z.array(Finding),
    summary: z.string(),
    models: z.array(z.string()),
  }),
});
export type SummaryData = z.infer<typeof SummaryData>;

/** What an inline comment hides, so that its thread can be understood without the summary. */
export const ThreadData = z.object({ finding: z.object({ version: z.literal(STATE_VERSION), finding: Finding }) });
export type ThreadData = z.infer<typeof ThreadData>;
