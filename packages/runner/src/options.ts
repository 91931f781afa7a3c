import { usageError } from "@planwerk/core";
import type { Environment } from "@planwerk/core/fs";
import { BOUNDS } from "./bounds.js";
import { GITHUB_TOKENS } from "./claude/environment.js";
import { type ModelChoice, resolveTiers, type Tier, type TierSettings } from "./tiers.js";

export interface RunnerOptions {
  /** Where `claude`, its login and the variables that sessions may see come from. Defaults to `process.env`. */
  env?: Environment;
  tiers?: TierSettings;
  /** The deadline of a session whose request names none. Defaults to 60 minutes. */
  timeoutMs?: number;
  /** More variables for sessions to see. A name may end in `*`. GitHub tokens are never passed. */
  passEnv?: readonly string[];
  /** Loads all of the user's Claude Code settings, not only the login. Read-only sessions stay read-only. */
  inheritUserConfig?: boolean;
  /** What all sessions of this runner may cost together. Each running one can overshoot by one response. */
  maxCostUsd?: number;
  /** Sessions at once. Defaults to 8. */
  concurrency?: number;
}

export type Settings = Required<Omit<RunnerOptions, "tiers">> & { tiers: Record<Tier, ModelChoice> };

/** Fills in the defaults, and refuses what could only fail later. */
export function settingsFrom(options: RunnerOptions): Settings {
  const {
    env = process.env,
    timeoutMs = BOUNDS.sessionTimeoutMs,
    passEnv = [],
    inheritUserConfig = false,
    maxCostUsd = Infinity,
    concurrency = BOUNDS.concurrency,
  } = options;
  if (!(timeoutMs > 0)) throw badOption(`A session timeout of ${timeoutMs} ms is not valid.`, "Give a time above 0.");
  if (!(maxCostUsd >= 0)) throw badOption(`A cost limit of ${maxCostUsd} is not valid.`, "Give an amount in dollars.");
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw badOption(`A concurrency of ${concurrency} is not valid.`, "Give a whole number, 1 or more.");
  }
  const token = passEnv.find((name) => GITHUB_TOKENS.includes(name));
  if (token) throw badOption(`${token} is never passed to a session.`, "Remove it from the variables to pass.");
  return { env, timeoutMs, passEnv, inheritUserConfig, maxCostUsd, concurrency, tiers: resolveTiers(options.tiers) };
}

function badOption(message: string, hint: string): Error {
  return usageError("runner.bad-option", message, hint);
}
