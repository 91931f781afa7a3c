import { type Finding, filterFindings, groupBy, isCounted, isUngrounded, type Severity } from "@planwerk/hygiene";
import { renderFinding } from "@planwerk/hygiene/report";
import { sections } from "@planwerk/prompts";
import type { IssueDraft } from "../filing/known.js";

/** One issue for each pattern and file. A finding that does not count, or whose code was not found, gets none. */
export function auditIssues(findings: readonly Finding[], minSeverity: Severity = "WARNING"): IssueDraft[] {
  const worthy = filterFindings(findings, { minSeverity }).filter((one) => isCounted(one) && !isUngrounded(one));
  const groups = groupBy(worthy, ({ pattern, title, file }) => `${pattern || title}\0${file}`);
  return [...groups.values()].map((group) => {
    const [{ severity, pattern, title, file, line, problem }] = group;
    const place = file && ` (${file}${line ? `:${line}` : ""})`;
    return {
      title: group.length > 1 ? `${pattern || title}: ${file} (${group.length} occurrences)` : title + place,
      // An id means nothing outside its own report.
      body: sections(`**Severity**: ${severity}`, ...group.map(({ id, related_to, ...one }) => renderFinding(one))),
      summary: group.length > 1 ? group.map((one) => one.title).join("; ") : problem,
      rank: severity,
    };
  });
}
