import { usageError } from "@planwerk/core";
import { ciMarkdown } from "@planwerk/workflows/branch";
import { type FixOptions, fix, fixMarkdown, fixPrompt } from "@planwerk/workflows/fix";
import { checkLabel, readCi } from "@planwerk/workflows/stages";
import type { Command } from "commander";
import { EXIT, type ExitCode } from "../exit.js";
import { addCiFlags, type CiFlags, watchOptions } from "../flags/ci.js";
import { positiveCount } from "../flags/values.js";
import type { Action, Invocation } from "../invocation.js";
import { addPullWorkFlags, openPullWork, type PullWorkFlags, printPrompt } from "../pull-work.js";
import { printResult } from "../result.js";
import { surroundings, withServices } from "../services.js";
import { canAsk, confirm } from "../terminal/questions.js";

interface Flags extends PullWorkFlags, CiFlags, Pick<FixOptions, "maxIterations" | "fixup"> {
  interactive?: boolean;
  fixComment?: boolean;
}

export function define(command: Command, action: Action): void {
  command
    .option("--max-iterations <n>", "fixes to push at most (default: 5)", positiveCount)
    .option("--interactive", "ask before each fix")
    .option("--no-fixup", "add a commit instead of folding the fix into the branch")
    .option("--no-fix-comment", "post no report on the pull request");
  addPullWorkFlags(addCiFlags(command), "read CI once, and call no model").action(action(run));
}

async function run(invocation: Invocation<Flags>): Promise<ExitCode> {
  const { flags } = invocation;
  if (flags.interactive && !canAsk()) {
    throw usageError("cli.no-terminal", "--interactive needs a terminal.", "Leave it out.");
  }
  const { target, config, options: shared } = await openPullWork(invocation);
  const ask: FixOptions["confirm"] = (failures) =>
    confirm(invocation, `Repair ${failures.map(checkLabel).join(", ")}?`);
  const options = {
    ...shared,
    ...watchOptions(flags),
    maxIterations: flags.maxIterations,
    fixup: flags.fixup,
    comment: flags.fixComment,
    confirm: flags.interactive ? ask : undefined,
  };
  if (flags.dryRun) {
    const ci = await readCi(target.github, target.pull);
    printResult(invocation, ci, () => ciMarkdown(ci));
    return EXIT.done;
  }
  if (flags.printPrompt || flags.printBarePrompt) {
    printPrompt(
      invocation,
      await fixPrompt(target, { ...options, bare: flags.printBarePrompt }, surroundings(invocation)),
    );
    return EXIT.done;
  }
  const result = await withServices(invocation, config, (services) => fix(target, options, services));
  printResult(invocation, result, () => fixMarkdown(result));
  if (result.outcome === "pending") return EXIT.unfinished;
  return result.outcome === "green" || result.outcome === "unrelated" ? EXIT.done : EXIT.no;
}
