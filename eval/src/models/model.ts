import type { Runner, Usage } from "@planwerk/runner";
import type { Case } from "../cases/load.js";

/** Where the replies come from. */
export interface Model {
  replies: "model" | "scripted";
  replayed: boolean;
  /** Throws if no run could work. */
  preflight?(): Promise<void>;
  /** Lends `work` what answers one run of one case. */
  use<T>(one: Case, run: number, work: (voice: Voice) => Promise<T>): Promise<T>;
  spentUsd(): number;
}

export interface Voice {
  runner: Runner;
  /** What the run cost when it was recorded. */
  recordedUsage?: Usage;
  unanswered?(): number;
}

/** One runner serves every run, so its budget and its limit on sessions hold for the whole eval. */
export function liveModel(runner: Runner): Model {
  return {
    replies: "model",
    replayed: false,
    preflight: () => runner.preflight(),
    use: (_one, _run, work) => work({ runner }),
    spentUsd: () => runner.usage().est_cost_usd,
  };
}
