import { checkQuotes, type DiffFile, type ReportedFinding } from "@planwerk/hygiene";
import { type Code, sideReader } from "../stages/change.js";

/**
 * Corrects a finding that names the wrong one of its part's files. Hygiene looks for a stray quote among the changed
 * files, and an audit has none, so those that the session was shown stand in.
 */
export async function inRightFiles(
  findings: readonly ReportedFinding[],
  paths: readonly string[],
  code: Code,
): Promise<ReportedFinding[]> {
  const diff = paths.map(
    (path): DiffFile => ({
      path,
      oldPath: path,
      status: "modified",
      kind: "text",
      additions: 0,
      deletions: 0,
      hunks: [],
    }),
  );
  const located = await checkQuotes(findings, { diff, readFile: sideReader(code) });
  return findings.map((finding, index) => ({ ...finding, file: located[index]?.file ?? finding.file }));
}
