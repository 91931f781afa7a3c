import type { Command } from "commander";
import { dollars, duration, positiveCount } from "./values.js";

export interface ModelFlags {
  maxCost?: number;
  concurrency?: number;
}

/** The flags of every command that calls a model. */
export function addModelFlags(command: Command, concurrency = "sessions at once (default: 8)"): Command {
  return command
    .option("--max-cost <usd>", "start no session once the run has cost this much", dollars)
    .option("--concurrency <n>", concurrency, positiveCount);
}

export interface CacheFlags {
  /** Absent on a command without the cache flags, which is then never cached. */
  cache?: boolean;
  cacheMaxAge?: number;
}

export function addCacheFlags(command: Command): Command {
  return command
    .option("--no-cache", "neither read nor write the cache")
    .option("--cache-max-age <duration>", "ignore older entries; 0 keeps them for ever (default: 720h)", duration);
}

/** About 8 MB of source for an audit, and 12 MB of diff for a review. Beyond it, a run that was started by mistake is expensive. */
const MAX_SESSIONS_WITHOUT_BUDGET = 50;

export function sessionLimit({ maxCost }: ModelFlags): { maxSessions?: number } {
  return maxCost === undefined ? { maxSessions: MAX_SESSIONS_WITHOUT_BUDGET } : {};
}
