import { Usage } from "@planwerk/runner";
import * as z from "zod";
import type { Plan } from "./evaluate.js";
import { Score } from "./score.js";

/** Who wrote the replies, and which passes asked for them. */
export const Conditions = z.object({
  replies: z.enum(["model", "scripted"]),
  thorough: z.boolean(),
  specialists: z.boolean(),
});

export const Setup = Conditions.extend({
  replayed: z.boolean(),
  runs: z.int().positive(),
  cases: z.array(z.object({ name: z.string(), digest: z.string(), defects: z.int() })),
});
export type Setup = z.infer<typeof Setup>;

const run = { case: z.string(), run: z.int().positive() };

export const ScoredRun = z.object({
  ...run,
  ...Score.shape,
  usage: Usage,
  /** In a replay, the findings put to the claim check or the grouping that the recording has no answer on. */
  unanswered: z.int(),
});
export type ScoredRun = z.infer<typeof ScoredRun>;

export const UnscoredRun = z.object({ ...run, reason: z.string() });
export type UnscoredRun = z.infer<typeof UnscoredRun>;

/** Counts rather than a fraction, so that a comparison is exact and 0 of 0 stays undefined. */
const Ratio = z.object({ count: z.int(), of: z.int() });
export type Ratio = z.infer<typeof Ratio>;

export const Totals = z.object({
  recall: Ratio,
  precision: Ratio,
  severity: Ratio,
  /** Runs of cases without a defect that raised no alarm. */
  quiet: Ratio,
  per_run: z.object({ input_tokens: z.number(), output_tokens: z.number(), est_cost_usd: z.number() }),
});
export type Totals = z.infer<typeof Totals>;

export const EvalReport = z.object({
  version: z.literal(1),
  setup: Setup,
  /** What the figures do not show. */
  notes: z.array(z.string()),
  totals: Totals,
  /** All that this eval paid, failed attempts included. */
  spent_usd: z.number(),
  scored: z.array(ScoredRun),
  unscored: z.array(UnscoredRun),
});
export type EvalReport = z.infer<typeof EvalReport>;

export function setupOf({ cases, runs, thorough, specialists, model }: Plan): Setup {
  return {
    replies: model.replies,
    replayed: model.replayed,
    thorough,
    specialists,
    runs,
    cases: cases.map(({ name, digest, defects }) => ({ name, digest, defects: defects.length })),
  };
}

export function reportOf(plan: Plan, results: readonly (ScoredRun | UnscoredRun)[]): EvalReport {
  const setup = setupOf(plan);
  const scored = results.filter((result) => "defects" in result);
  const unscored = results.filter((result) => "reason" in result);
  const unanswered = sum(scored, (result) => result.unanswered);
  const notes = [
    setup.replies === "scripted" &&
      "The replies were scripted from the labels. This tests the harness only, and says nothing of review quality or cost.",
    setup.replayed &&
      "The replies were replayed, and the costs are the recording's. A change to a prompt has no effect here.",
    unanswered > 0 &&
      `The recording has no claim check or grouping for ${unanswered} of the findings. They stand unchecked.`,
    plan.cases.some(({ builtIn }) => builtIn) && "The built-in cases are model-written and model-labelled.",
    unscored.length > 0 && `INCOMPLETE: ${unscored.length} of ${results.length} runs were not scored.`,
  ].filter((note) => note !== false);
  return { version: 1, setup, notes, totals: totalsOf(scored), spent_usd: plan.model.spentUsd(), scored, unscored };
}

/** Pools the runs, so that every defect and every finding weighs the same. */
export function totalsOf(runs: readonly ScoredRun[]): Totals {
  const defects = runs.flatMap((one) => one.defects);
  const found = defects.filter(({ finding }) => finding);
  const clean = runs.filter((one) => one.defects.length === 0);
  const mean = (value: (usage: Usage) => number): number => sum(runs, ({ usage }) => value(usage)) / (runs.length || 1);
  return {
    recall: { count: found.length, of: defects.length },
    precision: { count: found.length, of: found.length + sum(runs, (one) => one.false_alarms.length) },
    severity: {
      count: found.filter(({ severity, finding }) => finding?.severity === severity).length,
      of: found.length,
    },
    quiet: { count: clean.filter((one) => one.false_alarms.length === 0).length, of: clean.length },
    per_run: {
      input_tokens: mean(
        (usage) => usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      ),
      output_tokens: mean((usage) => usage.output_tokens),
      est_cost_usd: mean((usage) => usage.est_cost_usd),
    },
  };
}

function sum<T>(items: readonly T[], value: (item: T) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}
