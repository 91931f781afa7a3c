import type { WatchOptions } from "@planwerk/workflows/stages";
import type { Command } from "commander";
import { timeout } from "./values.js";

export interface CiFlags {
  interval?: number;
  ciGrace?: number;
  ciTimeout?: number;
}

/** The flags of every command that waits for CI. */
export function addCiFlags(command: Command): Command {
  return command
    .option("--interval <duration>", "between two looks at CI (default: 1m)", timeout)
    .option("--ci-grace <duration>", "how long checks may take to show up or be approved (default: 3m)", timeout)
    .option("--ci-timeout <duration>", "how long they may take to finish (default: 2h)", timeout);
}

export function watchOptions({ interval, ciGrace, ciTimeout }: CiFlags): WatchOptions {
  return { intervalMs: interval, graceMs: ciGrace, ciTimeoutMs: ciTimeout };
}
