import { Report } from "@planwerk/hygiene";
import { Usage } from "@planwerk/runner";
import * as z from "zod";
import { Capture } from "../capture/result.js";
import { KnowledgeRecord } from "../stages/knowledge-record.js";

export const Audit = Report.extend({
  project: z.object({
    name: z.string(),
    commit: z.string().optional().describe("What was checked out. A local audit also reads uncommitted work"),
    paths: z.array(z.string()).describe("The globs that narrowed the audit"),
  }),
  parts: z.int().describe("How many sessions the files were shared among"),
  models: z.array(z.string()),
  knowledge: KnowledgeRecord,
  capture: Capture.optional(),
  usage: Usage,
  warnings: z.array(z.string()),
});
export type Audit = z.infer<typeof Audit>;
