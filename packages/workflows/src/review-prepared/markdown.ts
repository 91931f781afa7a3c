import { codeSpan, contain, containLine } from "@planwerk/hygiene/report";
import { sections } from "@planwerk/prompts";
import { featureReportMarkdown } from "../stages/feature-report.js";
import type { PreparedFeature, PreparedFinding, PreparedReview } from "./result.js";

export function preparedMarkdown(result: PreparedReview, attribution?: string): string {
  const details = (feature: PreparedFeature): string[] => [
    fateOf(feature, result),
    ...feature.findings.map(findingSection),
  ];
  return featureReportMarkdown(result, { title: "Prepared Features", attribution, details });
}

function fateOf({ feature_file, rewrite_refused }: PreparedFeature, { written }: PreparedReview): string {
  const reason = rewrite_refused ?? written?.skipped.find(({ path }) => path === feature_file)?.reason;
  if (reason) return `Not rewritten: ${codeSpan(reason)}`;
  return written?.pull_request && written.applied.includes(feature_file) ? `Rewritten in ${written.pull_request}` : "";
}

function findingSection({
  id,
  title,
  severity,
  spec_pointer,
  confidence,
  description,
  suggestion,
}: PreparedFinding): string {
  return sections(
    `### ${id}: ${containLine(title)}`,
    `**Severity**: ${severity} | **At**: ${spec_pointer ? codeSpan(spec_pointer) : "the whole file"} | **Confidence**: ${confidence}`,
    contain(description),
    suggestion && `**Suggestion**: ${containLine(suggestion)}`,
  );
}
