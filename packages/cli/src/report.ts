import { resolve } from "node:path";
import { printable } from "@planwerk/core";
import { writePrivateFile } from "@planwerk/core/fs";
import { type Finding, filterFindings, meetsSeverity, type Report } from "@planwerk/hygiene";
import { renderAnnotations, renderRdjson, renderSarif } from "@planwerk/hygiene/report";
import type { Config } from "./config/schema.js";
import { EXIT, type ExitCode } from "./exit.js";
import type { ReportFlags } from "./flags/report.js";
import { text, variable } from "./flags/values.js";
import type { Invocation } from "./invocation.js";
import { version } from "./package.js";
import { renderForTerminal, type TerminalView } from "./terminal/findings.js";

/** The report flags, with the config file's value wherever a flag was not given. */
export function reportSettings(flags: ReportFlags, file: Config["review"]): ReportFlags {
  return {
    format: flags.format ?? file.format,
    minSeverity: flags.minSeverity ?? file["min-severity"],
    minConfidence: flags.minConfidence,
    maxFindings: flags.maxFindings ?? file["max-findings"],
    failOn: flags.failOn ?? file["fail-on"],
  };
}

export interface ReportView extends Pick<TerminalView, "title" | "readFile" | "verdictName"> {
  markdown(shown: Finding[]): string;
  /** More lines for a terminal. */
  notes?: readonly string[];
}

/** Prints a report in the chosen format. With none chosen, a terminal gets code frames and a pipe gets Markdown. */
export async function printReport(
  { cwd, env, print, printJson }: Invocation,
  report: Report,
  settings: ReportFlags,
  view: ReportView,
): Promise<void> {
  const shown = filterFindings(report.findings, settings);
  // The GitHub Action takes its job summary and counts from this file, whatever the format.
  const file = variable(env, "REPORT_FILE", text);
  if (file) await writePrivateFile(resolve(cwd, file), printable(view.markdown(shown)));
  const format = settings.format ?? (process.stdout.isTTY ? "terminal" : "markdown");
  switch (format) {
    case "terminal":
      return print(await renderForTerminal(report, shown, { ...view, env }));
    case "markdown":
      return print(printable(view.markdown(shown)));
    case "json":
      return printJson({ ...report, findings: shown });
    case "sarif":
      return print(renderSarif(report, { shown, tool: { name: "planwerk", version } }));
    case "rdjson":
      return print(renderRdjson(report, { shown }));
    case "github":
      return print(renderAnnotations(report, { shown }));
  }
}

/** Decided on the whole report, whatever the filters show. */
export function exitCodeOf({ verdict, findings }: Report, { failOn }: ReportFlags): ExitCode {
  if (verdict === "INCOMPLETE") return EXIT.unfinished;
  return failOn && meetsSeverity(findings, failOn) ? EXIT.no : EXIT.done;
}
