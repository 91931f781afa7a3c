import { CLAIM_PASS, GROUPING_PASS } from "@planwerk/hygiene";
import { sumUsage } from "@planwerk/runner";
import type { Comparison } from "./baseline.js";
import type { Case } from "./cases/load.js";
import { type EvalReport, type Ratio, type ScoredRun, type Totals, totalsOf, type UnscoredRun } from "./report.js";
import { columns } from "./terminal.js";

export function describeCases(cases: readonly Case[]): string {
  const labels = ({ defects }: Case): string =>
    defects.map(({ severity, domain }) => `${severity} ${domain}`).join(", ");
  return columns([["Case", "Defects"], ...cases.map((one) => [one.name, labels(one) || "none"])]);
}

export function describeRun(result: ScoredRun | UnscoredRun): string {
  const name = `${result.case}, run ${result.run}`;
  if ("reason" in result) return `${name}: not scored. ${result.reason}`;
  const { recall } = totalsOf([result]);
  return `${name}: found ${recall.count} of ${recall.of}, false alarms ${result.false_alarms.length}`;
}

export function describeReport(report: EvalReport): string {
  const { setup, notes, totals, scored, unscored, spent_usd } = report;
  const figures = [
    ["Recall", percent(totals.recall)],
    ["Precision", percent(totals.precision)],
    ["Severity", percent(totals.severity)],
    ["Quiet on clean cases", percent(totals.quiet)],
    ["Per run", cost(totals.per_run)],
    ["Runs scored", `${scored.length} of ${setup.cases.length * setup.runs}`],
    ["Spent", usd(spent_usd)],
  ];
  const details = scored.length > 0 ? [byCase(report), byDomain(scored), byPass(scored), mistakes(scored)] : [];
  // The notes come last, next to the figures that they qualify.
  return [...details, unscored.map(describeRun).join("\n"), columns(figures), notes.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

export function describeComparison(comparison: Comparison): string {
  if (comparison.verdict === "inconclusive") return `Against the baseline: inconclusive. ${comparison.reason}`;
  const { verdict, measures, losses } = comparison;
  const rows = measures.map(({ name, before, after, tolerance, holds }) => [
    name,
    percent(before),
    percent(after),
    `${tolerance} points`,
    holds ? "holds" : "regressed",
  ]);
  return [
    columns([["Measure", "Baseline", "This eval", "May fall", ""], ...rows]),
    ...losses.map(({ name, before, after }) => `Recall on ${name} fell from ${percent(before)} to ${percent(after)}.`),
    `Per run: ${cost(comparison.cost.after)}. The baseline: ${cost(comparison.cost.before)}.`,
    `Against the baseline: ${verdict}.`,
  ].join("\n");
}

function byCase({ setup, scored }: EvalReport): string {
  const rows = setup.cases.map(({ name }) => {
    const { recall, precision, severity, per_run } = totalsOf(scored.filter((run) => run.case === name));
    return [name, percent(recall), percent(precision), percent(severity), usd(per_run.est_cost_usd)];
  });
  return columns([["Case", "Recall", "Precision", "Severity", "Per run"], ...rows]);
}

function byDomain(runs: readonly ScoredRun[]): string {
  const defects = runs.flatMap((run) => run.defects);
  const rows = [...new Set(defects.map(({ domain }) => domain))].sort().map((name) => {
    const own = defects.filter(({ domain }) => domain === name);
    return [name, percent({ count: own.filter(({ finding }) => finding).length, of: own.length })];
  });
  return rows.length > 0 ? columns([["Domain", "Recall"], ...rows]) : "";
}

/** The main pass finds most defects, so the totals alone would hide a specialist that has stopped working. */
function byPass(runs: readonly ScoredRun[]): string {
  const defects = runs.flatMap((run) => run.defects);
  const { passes } = sumUsage(runs.flatMap(({ usage }) => usage.passes));
  const rows = passes.map(({ name, model = "", est_cost_usd }) => {
    const found = defects.filter(({ found_by }) => found_by.includes(name));
    const alone = found.filter(({ found_by }) => found_by.length === 1);
    const isFinder = name !== CLAIM_PASS && name !== GROUPING_PASS;
    const finds = isFinder ? [percent({ count: found.length, of: defects.length }), String(alone.length)] : ["", ""];
    return [name, ...finds, usd(est_cost_usd / runs.length), model];
  });
  return columns([["Pass", "Recall", "Found alone", "Per run", "Model"], ...rows]);
}

function mistakes(runs: readonly ScoredRun[]): string {
  return runs
    .flatMap(({ case: name, run, defects, false_alarms }) =>
      [
        ...defects.filter(({ finding }) => !finding).map(({ summary }) => `missed: ${summary}`),
        ...false_alarms.map(({ duplicate, title, file, line }) => {
          return `${duplicate ? "duplicate" : "false alarm"}: ${title} (${file}${line ? `:${line}` : ""})`;
        }),
      ].map((mistake) => `${name}, run ${run}, ${mistake}`),
    )
    .join("\n");
}

function percent({ count, of }: Ratio): string {
  return of === 0 ? "-" : `${((100 * count) / of).toFixed(1)}% (${count}/${of})`;
}

function cost({ input_tokens, output_tokens, est_cost_usd }: Totals["per_run"]): string {
  return `${Math.round(input_tokens)} tokens in, ${Math.round(output_tokens)} out, ${usd(est_cost_usd)}`;
}

function usd(amount: number): string {
  return `$${amount.toFixed(3)}`;
}
