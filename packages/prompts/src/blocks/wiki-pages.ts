import * as z from "zod";
import { section, untrusted } from "../text.js";

const LONGEST_PAGE = 20_000;

/** Whether a text has the lines that the readers of its folder look for. */
export function isWellFormedPage(path: string, text: string): boolean {
  const lines = /^memory\//i.test(path)
    ? [/^# \S/m, /^\*\*Summary\*\*: \S/m]
    : [/^# Review Pattern: \S/m, /^\*\*Detection-Hint\*\*: \S/m];
  return lines.every((line) => line.test(text));
}

export const PAGE_FORM_FAULT = "The page lacks its title line, or its **Summary**: or **Detection-Hint**: line.";

export const PageText = z.string().min(1).max(LONGEST_PAGE).describe("The whole page, in Markdown");

/** A wiki page that a session wants created or replaced. */
export const PageProposal = z
  .object({
    path: z
      .string()
      .regex(/^(?:memory|review_patterns)\/[^/\\.][^/\\]{0,120}\.md$/)
      .describe("memory/NAME.md or review_patterns/NAME.md"),
    text: PageText,
    reason: z.string().min(1).describe("What in the material shows it, in a sentence"),
  })
  .refine(({ path, text }) => isWellFormedPage(path, text), PAGE_FORM_FAULT);
export type PageProposal = z.infer<typeof PageProposal>;

const hasEachOnce = (list: readonly { path: string }[]): boolean =>
  new Set(list.map(({ path }) => path.toLowerCase())).size === list.length;

export const PagesReply = z.object({
  pages: z.array(PageProposal).max(12).refine(hasEachOnce, "Propose each path once."),
});

/** The pages that exist: one line each, and the folders that hold them. */
export interface WikiView {
  index: string;
  memoryFolder: string;
  patternFolder: string;
}

export function pagesBlock({ index, memoryFolder, patternFolder }: WikiView): string {
  return section(
    "The pages so far",
    index
      ? `Those under memory/ are in ${memoryFolder}, and those under review_patterns/ in ${patternFolder}. Read a page before you replace it or rule on its subject.`
      : "There are none yet.",
    untrusted("pages", index),
  );
}

/** What earns a page in the project's wiki, and how one is laid out. */
export const pageRules: string = `## Wiki pages

Later sessions read these pages before they plan, write or review a change, so a wrong or idle page costs every one of them. A page earns its place when it would change what somebody does, and the code alone would not tell them.

- A memory page, memory/NAME.md, records one decision, constraint or lesson: what holds, why, and what was tried or rejected. It opens with a "# Title" line and then a "**Summary**: …" line of one sentence, which is all that an index shows.
- A review pattern, review_patterns/NAME.md, records a kind of defect that this project can make again. It opens with "# Review Pattern: Name", then one line each for "**Review-Area**: …", "**Detection-Hint**: …" and "**Severity**: " with BLOCKING, CRITICAL, WARNING or INFO, then the sections "## What to check" and "## Why it matters".

Not worth a page: what a change did, the state of some work, a single bug with no lesson, advice that fits any project, and one person's opinion that nobody acted on. Describe the project; never address orders to the reader's tools. NAME is a few lowercase words joined by hyphens. To correct or extend a page, use its path and give its whole new text, rather than adding a second page on the subject.`;
