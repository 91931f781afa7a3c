import { type CleanOptions, type FileRecord, type Report, verdictOf } from "@planwerk/hygiene";
import type { Change } from "./change.js";
import { fanOut } from "./fan-out.js";
import type { FinderPlan } from "./finder-plan.js";
import { judgeFindings } from "./judge.js";
import type { Site } from "./run-pass.js";
import { realName } from "./secret-names.js";
import type { Services } from "./services.js";

export interface ExamineOptions extends Pick<CleanOptions, "willApply"> {
  /** Findings from elsewhere, such as a linter, to merge with the finders'. */
  otherPasses?: CleanOptions["passes"];
}

export interface Examination extends Omit<Report, "recommendation"> {
  models: string[];
  warnings: string[];
}

/** Runs the planned finders and puts what they report through hygiene. */
export async function examine(
  change: Change,
  plan: FinderPlan,
  { otherPasses = [], willApply }: ExamineOptions,
  site: Site,
  services: Services,
): Promise<Examination> {
  const found = await fanOut(plan.batches, site, services);
  const finders = found.passes.map((record) => ({
    ...record,
    findings: (found.replies.get(record.name) ?? []).flatMap(({ findings }) =>
      findings.map((finding) => ({
        ...finding,
        file: realName(finding.file, plan.content.diff),
        pattern: finding.pattern || impliedPattern(record.name),
      })),
    ),
  }));
  const passes = [...finders, ...plan.skipped.map((record) => ({ ...record, findings: [] })), ...otherPasses];
  const clean = await judgeFindings(change, { passes, diff: plan.content.diff, willApply }, { site, services });

  const files = [...found.files, ...plan.leftOut];
  const [firstFinder = []] = found.replies.values();
  return {
    findings: clean.findings,
    summary: firstFinder.map(({ summary }) => summary).join("\n\n") || withoutFinder(files),
    gates: clean.gates,
    verdict: verdictOf({ ...clean, files }),
    passes: clean.passes,
    files,
    models: found.models,
    warnings: clean.warnings,
  };
}

/** A finding that cites no pattern is filed under the pass that looks for its kind. */
function impliedPattern(pass: string): string | undefined {
  if (pass.startsWith("specialist:")) return pass;
  return { adversarial: "adversarial-review", compliance: "feature-compliance" }[pass];
}

function withoutFinder(files: readonly FileRecord[]): string {
  if (files.length === 0) return "Nothing to review: no file differs from the base.";
  const allExcluded = files.every(({ status }) => status === "excluded");
  return allExcluded ? "Nothing to review: every changed file is excluded." : "No finder gave a summary.";
}
