import type { Effort } from "@planwerk/runner";
import type { Command } from "commander";
import { duration, oneOf, type Parser, text, timeout } from "./values.js";

export interface GlobalFlags {
  C?: string;
  verbose?: boolean;
  logFormat?: "text" | "json";
  claudeModel?: string;
  claudeEffort?: Effort;
  finderModel?: string;
  finderEffort?: Effort;
  structureModel?: string;
  structureEffort?: Effort;
  claudeTimeout?: number;
  showClaudeOutput?: boolean;
  claudeInheritUserConfig?: boolean;
  remotePatternsTtl?: number;
}

// Spelled out here, because importing the runner's list would load the runner for every command.
export const effort: Parser<Effort> = oneOf(["low", "medium", "high", "xhigh", "max"]);

export function addGlobalFlags(program: Command): void {
  program
    .option("-C <dir>", "run as if started in this directory")
    .option("-v, --verbose", "log each step and tool call")
    .option("--log-format <format>", "text or json (default: text)", oneOf(["text", "json"]))
    .option("--claude-model <model>", "the main model (default: opus)", text)
    .option("--claude-effort <effort>", "low, medium, high, xhigh or max (default: xhigh)", effort)
    .option("--finder-model <model>", "the model that looks for findings (default: the main one)", text)
    .option("--finder-effort <effort>", "its effort (default: the main one)", effort)
    .option("--structure-model <model>", "the model that repairs replies and groups findings (default: sonnet)", text)
    .option("--structure-effort <effort>", "its effort (default: xhigh)", effort)
    .option("--claude-timeout <duration>", "the limit for one session (default: 60m)", timeout)
    .option("--show-claude-output", "log what the sessions write")
    .option("--claude-inherit-user-config", "let sessions load your own Claude Code settings")
    .option(
      "--remote-patterns-ttl <duration>",
      "fetch a pattern source again after this; 0 never does (default: 24h)",
      duration,
    );
}
