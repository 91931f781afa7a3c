import { type Finding, isCounted, Severity } from "@planwerk/hygiene";
import * as z from "zod";
import type { Defect, Span } from "./cases/load.js";

/** A finding may quote the line before or after the one that the label does. */
const LINE_SLACK = 3;

const Mention = z.object({ severity: Severity, title: z.string(), file: z.string(), line: z.int().optional() });

export const Score = z.object({
  defects: z.array(
    z.object({
      summary: z.string(),
      domain: z.string(),
      severity: Severity,
      /** Absent when the defect was missed. */
      finding: Mention.optional(),
      found_by: z.array(z.string()),
    }),
  ),
  /** Findings that name no defect, or one that another finding already has. */
  false_alarms: z.array(Mention.extend({ problem: z.string(), duplicate: z.boolean() })),
  /** Findings that were INFO, unverified or dismissed. */
  set_aside: z.int(),
});
export type Score = z.infer<typeof Score>;

/** Scores the findings that decide a review's verdict. Each can be credited with one defect. */
export function score(defects: readonly Defect[], reported: readonly Finding[]): Score {
  const findings = reported.filter((finding) => isCounted(finding) && finding.severity !== "INFO");
  const candidates = defects.map((defect) => findings.filter((finding) => names(finding, defect)));
  const credited = assign(candidates);
  return {
    defects: defects.map(({ summary, domain, severity }, index) => {
      const finding = [...credited].find(([, defect]) => defect === index)?.[0];
      const witnesses = (candidates[index] ?? []).filter((candidate) => (credited.get(candidate) ?? index) === index);
      const found_by = [
        ...new Set(witnesses.flatMap(({ confirmed_by = [] }) => (confirmed_by.length > 0 ? confirmed_by : "review"))),
      ];
      return { summary, domain, severity, finding: finding && Mention.parse(finding), found_by };
    }),
    false_alarms: findings
      .filter((finding) => !credited.has(finding))
      .map((finding) => ({
        ...Mention.parse(finding),
        problem: finding.problem,
        duplicate: candidates.some((matching) => matching.includes(finding)),
      })),
    set_aside: reported.length - findings.length,
  };
}

/** Being in the right place is not enough, since a different complaint about the same line is no find. */
function names(finding: Finding, { keywords, at }: Defect): boolean {
  const text = `${finding.title}\n${finding.problem}`.toLowerCase();
  return keywords.some((keyword) => text.includes(keyword.toLowerCase())) && at.some((span) => isAt(finding, span));
}

function isAt({ file, line, line_end, side = "head" }: Finding, span: Span): boolean {
  if (file !== span.file) return false;
  // Line numbers from before and after the change cannot be compared.
  if (line === undefined || side !== span.side) return true;
  return line <= span.line_end + LINE_SLACK && (line_end ?? line) >= span.line - LINE_SLACK;
}

/** Pairs as many defects as possible with a finding each, so that the order of findings cannot change recall. */
function assign(candidates: readonly Finding[][]): Map<Finding, number> {
  const credited = new Map<Finding, number>();
  const claim = (defect: number, tried: Set<Finding>): boolean =>
    (candidates[defect] ?? []).some((finding) => {
      if (tried.has(finding)) return false;
      tried.add(finding);
      const holder = credited.get(finding);
      if (holder !== undefined && !claim(holder, tried)) return false;
      credited.set(finding, defect);
      return true;
    });
  for (const defect of candidates.keys()) claim(defect, new Set());
  return credited;
}
