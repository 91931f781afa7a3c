import { type Diagnostic, type DiagnosticOptions, diagnosticOf, messageText, noticesOf } from "./diagnostic.js";
import type { Reportable } from "./markdown.js";

const SEVERITIES = { error: "ERROR", warning: "WARNING", note: "INFO" };

/** reviewdog's diagnostic format, as JSON text. Dismissed findings are left out. */
export function renderRdjson(report: Reportable, options: DiagnosticOptions = {}): string {
  const { shown = report.findings, tool = { name: "planwerk" } } = options;
  const diagnostics = [
    ...noticesOf(report).map((notice) => entryOf(notice)),
    ...shown
      .filter((finding) => !finding.dismissed)
      .map((finding) => entryOf(diagnosticOf(finding), finding.suggestion)),
  ];
  return `${JSON.stringify({ source: { name: tool.name }, diagnostics }, null, 2)}\n`;
}

function entryOf(diagnostic: Diagnostic, suggestion?: string) {
  const { level, rule, file = "", lines } = diagnostic;
  // A range without columns means whole lines.
  const range = lines && { start: { line: lines.start }, end: { line: lines.end } };
  return {
    message: messageText(diagnostic),
    location: { path: file, range },
    severity: SEVERITIES[level],
    code: { value: rule },
    suggestions: range && suggestion !== undefined ? [{ range, text: suggestion }] : undefined,
  };
}
