import { readIssue } from "@planwerk/github";
import { issuePrompt, PROMPT_MODES } from "@planwerk/workflows/prompt";
import type { Command } from "commander";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { oneOf } from "../flags/values.js";
import { namedIssue } from "../github.js";
import type { Action } from "../invocation.js";
import { printResult } from "../result.js";

interface Flags extends FormatFlag {
  mode?: (typeof PROMPT_MODES)[number];
}

export function define(command: Command, action: Action): void {
  command
    .argument("<issue>", "a URL, owner/repo#N or N")
    .option("--mode <mode>", "auto, fix or implement; auto is fix for an issue with a severity", oneOf(PROMPT_MODES));
  addFormatFlag(command, ["markdown", "json"]).action(
    action<Flags>(async (invocation) => {
      const { args, flags } = invocation;
      const { reference, github } = await namedIssue(invocation, args[0] ?? "");
      const result = issuePrompt(await readIssue(github, reference), flags.mode);
      printResult(invocation, result, () => result.prompt);
    }),
  );
}
