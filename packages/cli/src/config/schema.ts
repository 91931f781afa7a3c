import { ChecksConfig } from "@planwerk/checks";
import * as z from "zod";
import { count, list, section, severity, toggle, word } from "./values.js";

export const REPORT_FORMATS = ["markdown", "json", "sarif", "rdjson", "github"] as const;

const patternKeys = {
  "max-patterns": count.describe("Keep only this many patterns; 0 keeps all"),
  patterns: list.describe("More pattern sources; `--patterns` replaces the list"),
};
const reportKeys = {
  ...patternKeys,
  "min-severity": severity.describe("Show only findings this severe or worse"),
  "max-findings": count.describe("Show only this many findings; 0 shows all"),
  "fail-on": severity.describe("Exit with 1 if a finding is this severe or worse"),
  format: word(REPORT_FORMATS).describe("The output format"),
  ignore: list.describe("Files to leave out, as `.gitignore` lines"),
};

/** `.planwerk/config.yaml`. Every key is optional, and an unknown one is an error. */
export const Config = z.strictObject({
  review: section(reportKeys),
  audit: section({
    ...reportKeys,
    "issue-min-severity": severity.describe("Offer issues for findings this severe or worse"),
  }),
  propose: section({ ...patternKeys, format: word(["markdown", "json", "issues"]).describe("The output format") }),
  wiki: section({
    enabled: toggle.describe("Read patterns and memory from the wiki"),
    repo: z.string().describe("Whose wiki, as owner/repo"),
    ref: z.string().describe("Its branch, tag or commit"),
  }),
  capture: section({ wiki: toggle.describe("Offer to write captured pages to the wiki") }),
  brain: section({ enabled: toggle.describe("Let read-only sessions search the mirror") }),
  checks: ChecksConfig.optional().describe("The repository's checks, set-up and fixers"),
  "pass-env": list.optional().describe("More variables for sessions to see; a name may end in `*`"),
});
export type Config = z.infer<typeof Config>;
