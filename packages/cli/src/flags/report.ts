import { Confidence, Severity } from "@planwerk/hygiene";
import type { Command } from "commander";
import { REPORT_FORMATS } from "../config/schema.js";
import { addFormatFlag, type FormatFlag } from "./format.js";
import { count, oneOf } from "./values.js";

export interface ReportFlags extends FormatFlag<(typeof REPORT_FORMATS)[number]> {
  minSeverity?: Severity;
  minConfidence?: Confidence;
  maxFindings?: number;
  failOn?: Severity;
}

/** The flags of every command that reports findings. */
export function addReportFlags(command: Command): Command {
  const severity = oneOf(Severity.options);
  return addFormatFlag(command, REPORT_FORMATS)
    .option("--min-severity <severity>", "show only blocking, critical, warning or info and worse", severity)
    .option("--min-confidence <level>", "show only verified, likely or uncertain and surer", oneOf(Confidence.options))
    .option("--max-findings <n>", "show only the most important; 0 shows all", count)
    .option("--fail-on <severity>", "exit with 1 if a finding is this severe or worse", severity);
}
