import { BlockerClaim, Verification, Workspace } from "@planwerk/checks";
import { Usage } from "@planwerk/runner";
import * as z from "zod";
import { Challenge } from "../stages/challenge.js";

/** Proof that a plan is recorded. It holds for as long as the documents have this content. */
export const Receipt = z.object({
  version: z.literal(1),
  plan_digest: z.string(),
  /** The working tree that held the documents. */
  path: z.string(),
  branch: z.string().optional(),
  documents: z.array(z.object({ path: z.string(), oid: z.string().describe("The git id of its content") })).min(1),
  concerns: z.array(z.string()).describe("What the checks could not prove"),
});
export type Receipt = z.infer<typeof Receipt>;

export const Documentation = z.object({
  version: z.literal(1),
  status: z
    .enum(["DONE", "DONE_WITH_CONCERNS", "PARTIAL", "BLOCKED"])
    .describe("`PARTIAL` when it stopped at a blocker that no challenge upheld"),
  action: z
    .enum(["written", "adopted", "none"])
    .describe("`adopted` when the documents already held the plan, `none` on a receipt or before any edit"),
  reason: z.string(),
  plan_digest: z.string(),
  receipt: Receipt.optional().describe("Absent when there is a blocker"),
  workspace: Workspace.optional().describe("Absent when nothing had to change"),
  verification: Verification.optional(),
  blocker: BlockerClaim.optional(),
  challenges: z.array(Challenge).optional(),
  usage: Usage,
});
export type Documentation = z.infer<typeof Documentation>;

export type Outcome = Omit<Documentation, "version" | "plan_digest" | "usage">;
