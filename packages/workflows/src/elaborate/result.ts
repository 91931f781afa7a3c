import { Usage } from "@planwerk/runner";
import * as z from "zod";
import { IssueContent } from "../issue/render.js";

export const Elaboration = z.object({
  version: z.literal(1),
  status: z
    .enum(["passed", "not-passed", "incomplete"])
    .describe("`incomplete` when a review or refinement could not finish"),
  issue: z.string().describe("owner/repo#N"),
  title: z.string().describe("The issue's own, which is never changed"),
  ...IssueContent.shape,
  review_target: z.string().optional().describe("What a score of 10 would take"),
  body: z.string().describe("The issue in the house format, without its footer"),
  commit: z.string().optional().describe("What was checked out"),
  model: z.string(),
  usage: Usage,
});
export type Elaboration = z.infer<typeof Elaboration>;
