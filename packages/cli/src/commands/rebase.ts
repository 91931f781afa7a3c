import {
  previewRebase,
  previewText,
  type RebaseOptions,
  rebase,
  rebaseMarkdown,
  rebasePrompt,
} from "@planwerk/workflows/rebase";
import { type Command, Option } from "commander";
import { EXIT, type ExitCode } from "../exit.js";
import { positiveCount, text } from "../flags/values.js";
import type { Action, Invocation } from "../invocation.js";
import { addPullWorkFlags, openPullWork, type PullWorkFlags, printPrompt } from "../pull-work.js";
import { printResult } from "../result.js";
import { surroundings, withServices } from "../services.js";

interface Flags
  extends PullWorkFlags,
    Pick<RebaseOptions, "onto" | "push" | "analysis" | "applyAdjustments" | "maxIterations"> {
  analysisComment?: boolean;
}

export function define(command: Command, action: Action): void {
  command
    .option("--onto <branch>", "rebase onto this branch (default: the pull request's base)", text)
    .option("--push", "publish the result; without it, the result is kept in a worktree")
    .addOption(new Option("--apply-adjustments", "make the changes that the analysis asks for").conflicts("analysis"))
    .option("--max-iterations <n>", "conflicting commits to resolve at most (default: 10)", positiveCount)
    .option("--no-analysis", "do not compare the commits with what landed")
    .option("--no-analysis-comment", "post no report on the pull request");
  addPullWorkFlags(command, "list the commits that would be replayed, and call no model").action(action(run));
}

async function run(invocation: Invocation<Flags>): Promise<ExitCode> {
  const { flags } = invocation;
  const { onto, push = false, analysis, applyAdjustments, maxIterations } = flags;
  const { target, config, options: shared } = await openPullWork(invocation, { push });
  const options = { ...shared, onto, push, analysis, applyAdjustments, maxIterations, comment: flags.analysisComment };
  if (flags.dryRun) {
    const preview = await previewRebase(target, options);
    printResult(invocation, preview, () => previewText(preview));
    return EXIT.done;
  }
  if (flags.printPrompt || flags.printBarePrompt) {
    printPrompt(
      invocation,
      await rebasePrompt(target, { ...options, bare: flags.printBarePrompt }, surroundings(invocation)),
    );
    return EXIT.done;
  }
  const result = await withServices(invocation, config, (services) => rebase(target, options, services));
  printResult(invocation, result, () => rebaseMarkdown(result));
  return result.outcome === "blocked" ? EXIT.no : EXIT.done;
}
