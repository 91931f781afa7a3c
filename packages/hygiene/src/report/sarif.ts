import { fingerprintOf } from "../identity.js";
import type { Draft } from "../schema.js";
import { verdictOf } from "../verdict.js";
import { type DiagnosticOptions, diagnosticOf, messageText } from "./diagnostic.js";
import type { Reportable } from "./markdown.js";

/** A SARIF 2.1.0 log, as JSON text. Each result carries its whole finding, so `readFindings` gets it back. */
export function renderSarif(report: Reportable, options: DiagnosticOptions = {}): string {
  const { shown = report.findings, tool = { name: "planwerk" } } = options;
  const verdict = report.verdict ?? verdictOf(report);
  const results = shown.map(resultOf);
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  const notifications = (report.passes ?? [])
    .filter(({ status, reason }) => status === "failed" || (status === "done" && reason))
    .map(({ name, status, reason = "failed" }) => ({
      level: status === "failed" ? "error" : "warning",
      message: { text: `${name}: ${reason}` },
    }));
  const run = {
    tool: { driver: { ...tool, rules } },
    invocations: [{ executionSuccessful: verdict !== "INCOMPLETE", toolExecutionNotifications: notifications }],
    results,
    properties: { verdict },
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function resultOf(finding: Draft) {
  const diagnostic = diagnosticOf(finding);
  // GitHub refuses a whole upload for one result without a place, so such a finding points at the root or at line 1.
  const { level, rule, file = ".", lines } = diagnostic;
  const artifactLocation = { uri: file.split("/").map(encodeSegment).join("/") };
  const region = { startLine: lines?.start ?? 1, endLine: lines?.end };
  const replacement = { deletedRegion: region, insertedContent: { text: finding.suggestion } };
  const fix = { artifactChanges: [{ artifactLocation, replacements: [replacement] }] };
  return {
    ruleId: rule,
    level,
    message: { text: messageText(diagnostic) },
    locations: [{ physicalLocation: { artifactLocation, region } }],
    partialFingerprints: { "planwerk/v1": finding.fingerprint ?? fingerprintOf(finding) },
    fixes: lines && finding.suggestion !== undefined ? [fix] : undefined,
    suppressions: finding.dismissed ? [{ kind: "external", justification: finding.dismissed }] : undefined,
    properties: { planwerk: finding },
  };
}

function encodeSegment(segment: string): string {
  // Half a surrogate pair cannot be encoded.
  return encodeURIComponent(segment.replace(/\p{Surrogate}/gu, "\uFFFD"));
}
