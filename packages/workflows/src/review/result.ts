import { Report } from "@planwerk/hygiene";
import { CoverageEntry } from "@planwerk/prompts";
import { Usage } from "@planwerk/runner";
import * as z from "zod";
import { Capture } from "../capture/result.js";
import { KnowledgeRecord } from "../stages/knowledge-record.js";
import { FollowUp } from "./pull/stored.js";

export const Review = Report.extend({
  change: z.object({
    name: z.string(),
    title: z.string().optional(),
    url: z.string().optional(),
    base: z.string().describe("The commit that the diff starts from"),
    head: z.string().describe("The commit reviewed, or a tree id for work in a checkout"),
  }),
  models: z.array(z.string()).describe("The models whose findings these are, also when they came from the cache"),
  knowledge: KnowledgeRecord,
  usage: Usage,
  coverage: z.object({ entries: z.array(CoverageEntry) }).optional(),
  capture: Capture.optional(),
  follow_up: FollowUp.optional(),
  warnings: z.array(z.string()),
});
export type Review = z.infer<typeof Review>;
