import {
  type AddressOptions,
  address,
  addressMarkdown,
  addressPrompt,
  selectionText,
  selectThreads,
  threadLabel,
} from "@planwerk/workflows/address";
import { type Command, Option } from "commander";
import { EXIT, type ExitCode } from "../exit.js";
import { boolean, positiveCount, repeatable } from "../flags/values.js";
import type { Action, Invocation } from "../invocation.js";
import { addPullWorkFlags, openPullWork, type PullWorkFlags, printPrompt } from "../pull-work.js";
import { printResult } from "../result.js";
import { surroundings, withServices } from "../services.js";
import { canAsk, chooseAny } from "../terminal/questions.js";

interface Flags
  extends PullWorkFlags,
    Pick<AddressOptions, "all" | "includeResolved" | "reply" | "resolve" | "oneCommitPerThread" | "maxIterations"> {
  thread?: string[];
  addressComment?: boolean;
}

export function define(command: Command, action: Action): void {
  command
    .addOption(new Option("--all", "take every open thread, whoever wrote it").conflicts("thread"))
    .option("--thread <id>", "take this thread, by its id or a comment's address; repeatable", repeatable)
    .option("--include-resolved", "also offer resolved threads")
    .option("--reply", "reply in each addressed thread (default)")
    .option("--no-reply", "do not")
    .option("--resolve", "resolve each addressed thread")
    .option("--one-commit-per-thread [bool]", "with =false, make one commit for all (default: true)", boolean)
    .option("--max-iterations <n>", "commits to try at most (default: 10)", positiveCount)
    .option("--no-address-comment", "post no report on the pull request");
  addPullWorkFlags(command, "list the threads that would be taken, and call no model").action(action(run));
}

const EXIT_CODES = { done: EXIT.done, blocked: EXIT.no, partial: EXIT.unfinished };

async function run(invocation: Invocation<Flags>): Promise<ExitCode> {
  const { flags } = invocation;
  const { all, includeResolved, reply, resolve, oneCommitPerThread, maxIterations } = flags;
  const { target, config, options: shared } = await openPullWork(invocation);
  const options = {
    ...shared,
    ...{ all, includeResolved, reply, resolve, oneCommitPerThread, maxIterations },
    threads: flags.thread,
    comment: flags.addressComment,
  };
  if (flags.dryRun) {
    const selection = await selectThreads(target, options);
    printResult(invocation, selection, () => selectionText(selection));
    return EXIT.done;
  }
  if (flags.printPrompt || flags.printBarePrompt) {
    printPrompt(
      invocation,
      await addressPrompt(target, { ...options, bare: flags.printBarePrompt }, surroundings(invocation)),
    );
    return EXIT.done;
  }
  const ask: AddressOptions["choose"] = (offered) =>
    chooseAny(
      invocation,
      "Which threads should be addressed?",
      offered.map((value) => ({ value, label: threadLabel(value) })),
    );
  const choose = canAsk() ? ask : undefined;
  const result = await withServices(invocation, config, (services) =>
    address(target, { ...options, choose }, services),
  );
  printResult(invocation, result, () => addressMarkdown(result));
  return EXIT_CODES[result.outcome];
}
