import { ChecksConfig } from "@planwerk/checks";
import * as z from "zod";
import { count, list, section, severity, toggle, word } from "./values.js";

export const REPORT_FORMATS = ["markdown", "json", "sarif", "rdjson", "github"] as const;

const patternKeys = { "max-patterns": count, patterns: list };
const reportKeys = {
  ...patternKeys,
  "min-severity": severity,
  "max-findings": count,
  "fail-on": severity,
  format: word(REPORT_FORMATS),
  ignore: list,
};

/** `.planwerk/config.yaml`. Every key is optional, and an unknown one is an error. */
export const Config = z.strictObject({
  review: section(reportKeys),
  audit: section({ ...reportKeys, "issue-min-severity": severity }),
  propose: section({ ...patternKeys, format: word(["markdown", "json", "issues"]) }),
  wiki: section({ enabled: toggle, repo: z.string(), ref: z.string() }),
  capture: section({ wiki: toggle }),
  brain: section({ enabled: toggle }),
  checks: ChecksConfig.optional(),
  "pass-env": list.optional(),
});
export type Config = z.infer<typeof Config>;
