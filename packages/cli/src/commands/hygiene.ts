import { hygiene, hygieneMarkdown } from "@planwerk/workflows/hygiene";
import { sideReader } from "@planwerk/workflows/stages";
import type { Command } from "commander";
import { attribution } from "../attribution.js";
import { type ChangeFlags, withChange } from "../change.js";
import { readFindingsFiles } from "../findings-files.js";
import { addReportFlags, type ReportFlags } from "../flags/report.js";
import { text } from "../flags/values.js";
import type { Action } from "../invocation.js";
import { exitCodeOf, printReport, reportSettings } from "../report.js";

export function define(command: Command, action: Action): void {
  command
    .argument("<files...>", "findings as planwerk JSON, SARIF or rdjson, one pass per file; - is standard input")
    .option("--base <ref>", "compare with this branch or commit (default: the default branch)", text)
    .option("--staged", "check against the index, for a pre-commit hook");
  addReportFlags(command).action(
    action<ChangeFlags & ReportFlags>((invocation) =>
      withChange(invocation, { needsModel: false }, async ({ change, config }) => {
        const settings = reportSettings(invocation.flags, config.review);
        const report = await hygiene(
          change,
          await readFindingsFiles(invocation, invocation.args, change.repository.root),
        );
        for (const message of report.warnings) invocation.progress.onEvent({ type: "warning", message });
        await printReport(invocation, report, settings, {
          title: `Review: ${change.name}`,
          readFile: sideReader(change),
          markdown: (shown) => hygieneMarkdown(report, { shown, attribution: attribution("Checked by", []) }),
        });
        return exitCodeOf(report, settings);
      }),
    ),
  );
}
