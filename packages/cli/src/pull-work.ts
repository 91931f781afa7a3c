import { usageError } from "@planwerk/core";
import { treeAt } from "@planwerk/git";
import { openPull, type PullOptions, type PullTarget } from "@planwerk/workflows/pull-work";
import type { Command } from "commander";
import { credit } from "./attribution.js";
import { baseConfig } from "./config/load.js";
import type { Config } from "./config/schema.js";
import { addFormatFlag, type FormatFlag } from "./flags/format.js";
import { addPatternFlags, addWikiFlags, type PatternFlags, type WikiFlags } from "./flags/knowledge.js";
import type { LocalFlags } from "./flags/local.js";
import { addModelFlags, type ModelFlags } from "./flags/model.js";
import { addPreviewFlags, type PreviewFlags } from "./flags/preview.js";
import { addResumeFlag, startedBy } from "./flags/resume.js";
import { namedPull } from "./github.js";
import type { Invocation } from "./invocation.js";
import { knowledgeOptions } from "./knowledge.js";
import { printResult } from "./result.js";
import { runnerFor, surroundings } from "./services.js";

export interface PullWorkFlags extends LocalFlags, PatternFlags, WikiFlags, ModelFlags, PreviewFlags, FormatFlag {
  allowUntrusted?: boolean;
}

/** What `fix`, `address` and `rebase` share. `dryRun` is the help of that flag. */
export function addPullWorkFlags(command: Command, dryRun: string): Command {
  command
    .argument("[pull-request]", "a URL, owner/repo#N or N; with --local, the current branch's by default")
    .option("--allow-untrusted", "run the code of a branch whose author lacks write access")
    .option("--local", "work in a worktree of this clone, and bring its branch along")
    // Uncommitted files are never in the way, since the work is not done among them.
    .addOption(command.createOption("--force").hideHelp());
  for (const add of [addPatternFlags, addWikiFlags, addModelFlags, addResumeFlag]) add(command);
  addPreviewFlags(command, {
    "--dry-run": dryRun,
    "--print-prompt": "print the session's prompt",
    "--print-bare-prompt": "print a prompt to paste into a session of your own",
  });
  return addFormatFlag(command, ["markdown", "json"]);
}

/** Opens the pull request that is named, with the config of its base. A preview runs no code and pushes nothing. */
export async function openPullWork(
  invocation: Invocation<PullWorkFlags>,
  { push = true } = {},
): Promise<{ target: PullTarget; config: Config; options: PullOptions }> {
  const { args, flags, command } = invocation;
  if (args[0] === undefined && !flags.local) {
    throw usageError("cli.no-pull", "Name a pull request.", "Or add --local, for that of the current branch.");
  }
  const { reference, github, local } = await namedPull(invocation, args[0]);
  const isPreview = Boolean(flags.dryRun || flags.printPrompt || flags.printBarePrompt);
  if (!isPreview) await runnerFor(invocation).preflight();
  const access = { allowUntrusted: flags.allowUntrusted || isPreview, push: push && !isPreview };
  const target = await openPull(reference, { github, local, ...access }, surroundings(invocation));
  const config = await baseConfig(treeAt(target.source, target.baseTip));
  const options = {
    knowledge: await knowledgeOptions(invocation, { config, repository: target.pull, atBase: true }),
    checks: config.checks,
    passEnv: config["pass-env"],
    credit: credit(command),
    startedBy: startedBy(invocation),
  };
  return { target, config, options };
}

export function printPrompt(invocation: Invocation<FormatFlag>, prompt: string): void {
  printResult(invocation, { prompt }, () => prompt);
}
