import { codeSpan, type MarkdownOptions, renderMarkdown } from "@planwerk/hygiene/report";
import type { CoverageEntry } from "@planwerk/prompts";
import { captureMarkdown } from "../capture/markdown.js";
import { byFolder } from "../stages/by-folder.js";
import { knowledgeNotes } from "../stages/knowledge-record.js";
import { notesSection, table, usageSection } from "../stages/markdown.js";
import { followUpSection } from "./pull/describe.js";
import type { Review } from "./result.js";

export function reviewMarkdown(review: Review, options: MarkdownOptions = {}): string {
  const { change, coverage, usage } = review;
  const notes = [...knowledgeNotes(review.knowledge), ...review.warnings];
  return renderMarkdown(
    { ...review, files: byFolder(review.files) },
    {
      title: `Review: ${change.url ? change.name : codeSpan(change.name)}`,
      subject: change.title,
      ...options,
      sections: [
        followUpSection(review),
        coverage ? coverageSection(coverage.entries) : "",
        captureMarkdown(review.capture),
        notesSection(notes),
        ...(options.sections ?? []),
        usageSection(usage),
      ],
    },
  );
}

function coverageSection(entries: readonly CoverageEntry[]): string {
  // As code, a model's words can neither link nor mention.
  const cell = (...parts: (string | undefined)[]): string =>
    parts.flatMap((part) => (part ? codeSpan(part) : [])).join(" ");
  const rows = entries.map((entry) => [
    cell(entry.function, entry.file),
    entry.rating,
    cell(entry.test_func, entry.test_file),
    cell(...(entry.uncovered_paths ?? [])),
    cell(entry.e2e_gap),
  ]);
  const head = ["Function", "Rating", "Test", "Not covered", "End-to-end gap"];
  return `## Coverage Map\n\n${rows.length > 0 ? table(head, rows) : "The change has no function to rate."}`;
}
