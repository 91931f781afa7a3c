import * as z from "zod";
import { dataRule, readOnlyRule, writingRule } from "../blocks/conduct.js";
import { type Guidance, guidanceBlock } from "../blocks/guidance.js";
import { proseRules } from "../blocks/prose.js";
import type { Pass } from "../pass.js";
import { section, sections, untrusted } from "../text.js";

const words = z.string().regex(/\S/);

const DocumentSurvey = z
  .object({
    state: z.enum(["current", "update", "no-plan"]),
    reason: words,
    documents: z.array(words).describe("Paths from the root: those that record the plan, or those to write"),
    branch_name: z.string().describe("For an update: a few lower-case words joined by hyphens"),
  })
  .refine(({ state, documents }) => state === "no-plan" || documents.length > 0, "Name the documents.");
export type DocumentSurvey = z.infer<typeof DocumentSurvey>;

export interface DocumentInput {
  plan: string;
  guidance?: Guidance;
  /** From the challenge that overruled an earlier attempt's blocker. */
  advice?: string;
}

function adviceBlock(advice: string | undefined): string | undefined {
  return advice && section("An earlier attempt stopped, and a second look found a way on", untrusted("advice", advice));
}

export const documentSurveyPass: Pass<DocumentInput, DocumentSurvey> = {
  name: "document-survey",
  tier: "main",
  access: "read-only",
  reply: DocumentSurvey,
  prompt: ({ plan, guidance, advice }) => ({
    system: sections(readOnlyRule, dataRule, writingRule, guidanceBlock(guidance)),
    task: sections(
      "Find where this repository records plans and design decisions, and whether this plan is recorded there.",
      untrusted("plan", plan),
      adviceBlock(advice),
      `- current: the documents that you name already hold its decision, its reasons and its steps.
- update: they do not. Name the fewest Markdown, reStructuredText, AsciiDoc or text files to write, with any index that must list them. Follow the repository's habit; if it has none, use one file in docs/plans.
- no-plan: the text chooses no way to do anything. Do not supply one.

You are done when you have read each existing document that you name.`,
    ),
  }),
};

const DocumentReport = z.object({
  status: z.enum(["DONE", "BLOCKED"]),
  summary: words.describe("What you recorded where, or what stopped you"),
});

export const documentPass: Pass<DocumentInput & { documents: readonly string[] }, z.infer<typeof DocumentReport>> = {
  name: "document",
  tier: "main",
  access: "edit",
  reply: DocumentReport,
  prompt: ({ plan, documents, guidance, advice }) => ({
    system: sections(dataRule, writingRule, proseRules, guidanceBlock(guidance)),
    task: sections(
      "Record this plan in the repository's documentation, for a maintainer who wants to know what was decided and why.",
      untrusted("plan", plan),
      section("The documents to write", untrusted("documents", documents.join("\n"))),
      adviceBlock(advice),
      `The plan is chosen: keep its decision, the rejected ways with their reasons, its steps and its checks, and add no design of your own. Describe it as planned, not as built. Match the form of the documents around it, and go on from any part that is already written.

Edit only documentation, and implement nothing. Do not commit or run checks: a program runs them and looks at which files you changed. Nobody will answer a question.

You are done when someone who reads only these documents could carry the plan out.`,
    ),
  }),
};
