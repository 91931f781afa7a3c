import { redact } from "@planwerk/core";
import { codeSpan, containLine } from "@planwerk/hygiene/report";
import { bullets, sections } from "@planwerk/prompts";
import { concernsPart } from "../stages/concerns.js";
import { lines, part, short } from "../stages/markdown.js";
import type { RebasePreview } from "./preview.js";
import type { RebasedCommit, RebaseResult } from "./result.js";

export function rebaseMarkdown(result: RebaseResult): string {
  const { pull_request, outcome, onto, head, pushed, kept, commits, dropped, verification, summary, recommendation } =
    result;
  const landing = `The branch is rebased onto ${codeSpan(onto.branch)} as ${short(head)}, and ${pushed ? "" : "not "}pushed. `;
  const next = kept ? `Run the command again with --push to publish it. ${recommendation}` : recommendation;
  return redact(
    sections(
      `# Rebase analysis: ${pull_request}`,
      containLine(`${outcome.toUpperCase()} — ${outcome === "rebased" ? landing : ""}${summary}`),
      kept !== null && `The result is kept on the branch ${codeSpan(kept.branch)} in ${codeSpan(kept.path)}.`,
      concernsPart(result.concerns),
      part("Commits", bullets(commits.map(commitLines))),
      part("Dropped", lines(dropped)),
      verification !== null && `Local checks: ${verification}`,
      next && `Next: ${containLine(next.trim())}`,
    ),
  );
}

export function previewText({ up_to_date, onto, todo, dropped }: RebasePreview): string {
  const heading = up_to_date ? `The branch already has all of ${onto.branch}.` : `Onto ${onto.branch}:`;
  const replayed = todo.map(({ sha, subject }) => `${short(sha)} ${subject}`);
  return redact([heading, ...replayed, ...dropped.map((subject) => `Dropped: ${subject}`)].join("\n"));
}

function commitLines({ sha, subject, resolutions, adjustments }: RebasedCommit): string {
  return [
    `${short(sha)} ${subject}`,
    ...resolutions.map(({ file, note }) => `**conflict** in ${codeSpan(file)}: ${note}`),
    ...adjustments.map(({ kind, file, detail, action, applied, note = "" }) => {
      const fate = applied === undefined ? action : `${applied ? "Applied." : "Skipped."} ${note}`;
      return `**${kind}** in ${codeSpan(file)}: ${detail} ${fate}`;
    }),
  ]
    .map(containLine)
    .join("\n  - ");
}
