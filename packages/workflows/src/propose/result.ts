import { ProposedWork } from "@planwerk/prompts";
import * as z from "zod";
import { Analysis } from "../stages/analysis.js";
import { KnowledgeRecord } from "../stages/knowledge-record.js";

const Proposal = z.object({ id: z.string(), ...ProposedWork.shape });
export type Proposal = z.infer<typeof Proposal>;

export const Proposals = Analysis.extend({
  repository_overview: z.string(),
  proposals: z.array(Proposal),
  left_out: z.array(z.object({ title: z.string(), reason: z.string() })).describe("Already filed, or out of scope"),
  knowledge: KnowledgeRecord,
});
export type Proposals = z.infer<typeof Proposals>;
