import { usageError } from "@planwerk/core";
import { digest } from "@planwerk/core/fs";
import { readContents, topBlocks } from "@planwerk/github";
import * as z from "zod";
import { planMarkdown } from "./markdown.js";
import { Approval, Plan } from "./result.js";

/** A plan to work from, wherever it came from: this run, a file or a comment. */
export const ChosenPlan = z.object({
  /** Markdown, for a prompt. */
  text: z.string(),
  /** The same for a plan's JSON, its Markdown and its comment. */
  digest: z.string(),
  /** Absent from a plan that a person wrote. */
  status: Plan.shape.status.optional(),
  branch_name: z.string().optional(),
  verification_commands: Plan.shape.verification_commands,
  approval: Approval.optional(),
});
export type ChosenPlan = z.infer<typeof ChosenPlan>;

const StoredPlan = Plan.extend({ approval: Approval.optional() });

export function chosenPlan(plan: z.infer<typeof StoredPlan>): ChosenPlan {
  const { status, verification_commands, approval } = plan;
  return { ...planFromMarkdown(planMarkdown(plan)), status, verification_commands, approval };
}

/** Reads what `plan` printed, in either format, or any text that a person wrote. `name` is for messages. */
export function readPlan(content: string, name = "The plan"): ChosenPlan {
  const text = content.replace(/^\uFEFF/, "").trim();
  const hint = "Give a plan as text, or as `planwerk plan --format json` prints it.";
  if (!text) throw usageError("plan.empty", `${name} is empty.`, hint);
  if (!/^\{\s*"/.test(text)) return planFromMarkdown(text);
  try {
    return chosenPlan(StoredPlan.parse(JSON.parse(text)));
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const problem = issue ? `${issue.path.join(".")}: ${issue.message}` : (error as Error).message;
    throw usageError("plan.invalid", `${name} is not a plan's JSON (${problem}).`, hint, error);
  }
}

export function planFromMarkdown(markdown: string): ChosenPlan {
  const text = readContents(markdown).body;
  const branch_name = /^Proposed branch: `([\w-]+)`$/m.exec(text)?.[1];
  return { text, digest: digest(text), status: statusIn(text), branch_name, verification_commands: [] };
}

/** The user's words in a plan that was made from a task. They stand in a code block, where no heading of theirs counts. */
export function instructionsIn({ text }: ChosenPlan): string | undefined {
  const blocks = topBlocks(text);
  const heading = blocks.findIndex(({ start, end }) => text.slice(start, end).trimEnd() === "### Instructions");
  const block = heading < 0 ? undefined : blocks[heading + 1];
  return block?.fence && text.slice(block.start, block.end).split("\n").slice(1, -1).join("\n");
}

const STATUS_LINE = /^[ *_#-]*STATUS[*_]*:[ *_`]*(PLAN_READY|NEEDS_CONTEXT|BLOCKED)(?![a-z])/gim;

/** The last status line that is neither quoted nor code. */
function statusIn(text: string): ChosenPlan["status"] {
  const lines = topBlocks(text)
    .filter(({ type }) => type !== "code_block" && type !== "block_quote")
    .flatMap(({ start, end }) => [...text.slice(start, end).matchAll(STATUS_LINE)]);
  return Plan.shape.status.safeParse(lines.at(-1)?.[1]?.toUpperCase()).data;
}
