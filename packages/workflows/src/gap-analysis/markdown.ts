import { codeSpan, contain, containLine } from "@planwerk/hygiene/report";
import { sections } from "@planwerk/prompts";
import { featureReportMarkdown } from "../stages/feature-report.js";
import type { Gap, GapAnalysis } from "./result.js";

export function gapsMarkdown(result: GapAnalysis, attribution?: string): string {
  return featureReportMarkdown(result, {
    title: "Gap Analysis",
    attribution,
    details: ({ gaps }) => gaps.map(gapSection),
  });
}

function gapSection({ id, title, severity, type, confidence, source, description, evidence }: Gap): string {
  return sections(
    `### ${id}: ${containLine(title)}`,
    `**Severity**: ${severity} | **Type**: ${codeSpan(type)} | **Confidence**: ${confidence}`,
    `**Promised**: ${codeSpan(source)}`,
    contain(description),
    `**Evidence**: ${containLine(evidence)}`,
  );
}
