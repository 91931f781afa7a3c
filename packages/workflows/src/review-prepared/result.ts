import { Severity } from "@planwerk/hygiene";
import { SpecFinding } from "@planwerk/prompts";
import * as z from "zod";
import { FeatureEntry, FeatureReport } from "../stages/feature-report.js";
import { FilesWritten } from "../stages/files-pull.js";

export const PreparedFinding = z.object({
  id: z.string(),
  feature_id: z.string(),
  feature_file: z.string(),
  category: z.enum(["stories", "requirements", "tasks", "tests", "review_criteria", "implementation_notes", "other"]),
  ...SpecFinding.shape,
});
export type PreparedFinding = z.infer<typeof PreparedFinding>;

export const PreparedFeature = FeatureEntry.extend({
  findings: z.array(PreparedFinding),
  improved_json: z.string().optional().describe("The rewritten file's text"),
  rewrite_refused: z.string().optional().describe("Why the model's edits were not applied"),
});
export type PreparedFeature = z.infer<typeof PreparedFeature>;

export const PreparedReview = FeatureReport.extend({
  features: z.array(PreparedFeature),
  written: FilesWritten.optional(),
});
export type PreparedReview = z.infer<typeof PreparedReview>;

/** The result with only the findings of severity `least` or worse. Its overview still counts all. */
export function filterPrepared(result: PreparedReview, least: Severity = "INFO"): PreparedReview {
  const shown = Severity.options.slice(0, Severity.options.indexOf(least) + 1);
  const features = result.features.map((feature) => ({
    ...feature,
    findings: feature.findings.filter(({ severity }) => shown.includes(severity)),
  }));
  return { ...result, features };
}
