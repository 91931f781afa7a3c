import { EFFORTS, type Effort } from "@planwerk/runner";
import { Command, Option } from "commander";
import { addModelFlags, type ModelFlags, oneOf, positiveCount, repeatable, text } from "./terminal.js";

export interface Flags extends ModelFlags {
  cases?: string;
  case?: string[];
  runs?: number;
  thorough?: boolean;
  specialists?: boolean;
  claudeModel?: string;
  claudeEffort?: Effort;
  finderModel?: string;
  finderEffort?: Effort;
  baseline?: string;
  out?: string;
  record?: string;
  replay?: string;
  scripted?: boolean;
  list?: boolean;
  verbose?: boolean;
}

const MODEL_CHOICES = ["claudeModel", "claudeEffort", "finderModel", "finderEffort", "maxCost"];

export function defineFlags(): Command {
  const command = new Command("npm run eval --")
    .description("Review changes whose defects are known, and score the findings. A live run is paid for.")
    .exitOverride()
    .option("--cases <dir>", "a folder of your own cases (default: the built-in ones)", text)
    .option("--case <name>", "only this case; repeatable", repeatable)
    .option("--list", "check and list the cases, and call no model")
    .option("--runs <n>", "reviews per case (default: as in the baseline, or 1)", positiveCount)
    .option("--thorough", "add the adversarial pass")
    .option("--specialists", "add the specialists")
    .option("--claude-model <model>", "the main model", text)
    .option("--claude-effort <effort>", "its effort", oneOf(EFFORTS))
    .option("--finder-model <model>", "the finders' model (default: the main one)", text)
    .option("--finder-effort <effort>", "their effort", oneOf(EFFORTS))
    .option("--out <file>", "also write the report as JSON, for use as a baseline", text)
    .option("--baseline <file>", "compare with an earlier report", text)
    .option("--record <dir>", "keep the model's replies in this empty folder", text)
    .addOption(
      new Option("--replay <dir>", "score recorded replies again, and call no model")
        .argParser(text)
        .conflicts(["record", "scripted", "runs", "thorough", "specialists", ...MODEL_CHOICES]),
    )
    .addOption(new Option("--scripted", "test the harness with scripted replies, for free").conflicts(MODEL_CHOICES))
    .option("--verbose", "show where an unexpected error came from");
  return addModelFlags(command);
}
