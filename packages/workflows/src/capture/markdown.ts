import { codeBlock, codeSpan, containLine } from "@planwerk/hygiene/report";
import { sections } from "@planwerk/prompts";
import type { Capture, CapturedPage } from "./result.js";

/** The proposed pages in full, as a section of a report. Nothing when there is nothing to tell. */
export function captureMarkdown(capture: Capture | undefined, heading = "## Captured Knowledge"): string {
  if (!capture || (capture.pages.length === 0 && capture.status !== "failed")) return "";
  const pages = capture.pages.map((page) =>
    sections(
      `### ${codeSpan(page.path)}`,
      containLine(`${fateOf(page, capture)} ${page.reason}`),
      codeBlock(page.text.trimEnd(), "markdown"),
    ),
  );
  return sections(heading, capture.reason && `Capture failed: ${codeSpan(capture.reason)}`, ...pages);
}

/** One line for each page, for a terminal. */
export function captureNotes(capture: Capture | undefined): string[] {
  return capture?.pages.map((page) => `${page.path}: ${fateOf(page, capture)} ${page.reason}`) ?? [];
}

function fateOf({ path, replaces }: CapturedPage, { written }: Capture): string {
  const skipped = written?.skipped.find((page) => page.path === path);
  if (skipped) return `Not written, because ${skipped.reason}.`;
  if (written) return "Written to the wiki.";
  return replaces ? "Proposed in place of the wiki's page." : "Proposed for the wiki.";
}
