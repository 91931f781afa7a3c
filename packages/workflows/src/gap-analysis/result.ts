import { ReportedGap } from "@planwerk/prompts";
import * as z from "zod";
import { FeatureEntry, FeatureReport } from "../stages/feature-report.js";

export const Gap = z.object({
  id: z.string(),
  feature_id: z.string(),
  feature_file: z.string(),
  type: z.enum(["missing_criterion", "missing_scenario", "missing_test", "missing_task"]),
  severity: z.enum(["CRITICAL", "WARNING", "INFO"]),
  ...ReportedGap.pick({ title: true, description: true, evidence: true, confidence: true }).shape,
  source: z.string().describe("The item's pointer into the feature file, and its text"),
  suggested_issue: z.object({ title: z.string(), body: z.string() }),
});
export type Gap = z.infer<typeof Gap>;

export const GapAnalysis = FeatureReport.extend({ features: z.array(FeatureEntry.extend({ gaps: z.array(Gap) })) });
export type GapAnalysis = z.infer<typeof GapAnalysis>;
