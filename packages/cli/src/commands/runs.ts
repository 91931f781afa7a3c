import { printable, redact } from "@planwerk/core";
import { cleanRuns, findResumable, findRun, listRuns, recordOf } from "@planwerk/workflows/runs";
import type { Command } from "commander";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { RESUME_FLAG } from "../flags/resume.js";
import type { Action, Invocation } from "../invocation.js";
import { createProgram } from "../program.js";
import { printResult } from "../result.js";
import { renderRun, renderRuns } from "../terminal/runs.js";

export function define(command: Command, action: Action): void {
  addFormatFlag(command.command("list", { isDefault: true }), ["text", "json"])
    .description("list this machine's runs, the latest first")
    .action(action(list));
  addFormatFlag(command.command("show"), ["text", "json"])
    .description("print a run's events and its last report")
    .argument("[id]", "an id, or the start of one (default: the latest run)")
    .action(action(show));
  command
    .command("resume")
    .description("go on with a run, with the flags that started it")
    .argument("[id]", "an id, or the start of one (default: the latest unfinished run)")
    .argument("[flags...]", "more flags for the command, such as --max-cost 50")
    .allowUnknownOption()
    .action(action((invocation) => resume(invocation, command)));
  command
    .command("clean")
    .description("remove records and worktrees, but never unpushed work")
    .argument("[ids...]", "these runs (default: the finished ones)")
    .option("--all", "unfinished runs too")
    .action(action(clean));
}

async function list(invocation: Invocation<FormatFlag>): Promise<void> {
  const runs = await listRuns(invocation.env);
  printResult(invocation, { runs }, () => renderRuns(runs));
}

async function show(invocation: Invocation<FormatFlag>): Promise<void> {
  const summary = await findRun(invocation.args[0], invocation.env);
  const record = await recordOf(summary);
  const result = { ...summary, events: record.events, unknown_events: record.unknown };
  printResult(invocation, result, () => renderRun(summary, record));
}

async function resume({ args, env, signal }: Invocation, command: Command): Promise<ExitCode> {
  const id = args[0]?.startsWith("-") ? undefined : args[0];
  const run = await findResumable(id, env);
  const typed = [...run.args, ...globalArguments(command.parent as Command), ...args.slice(id === undefined ? 0 : 1)];
  await createProgram(signal).parseAsync([...typed, "-C", run.cwd, RESUME_FLAG, run.id], { from: "user" });
  return process.exitCode as ExitCode;
}

/** The global flags that were typed with `runs resume`, which the program has taken for itself. */
function globalArguments({ options }: Command): string[] {
  const typed = process.argv.slice(2);
  return typed.flatMap((word, position) => {
    const option = options.find(({ long, short }) => [long, short].includes(word.split("=")[0]));
    if (!option) return [];
    return option.required && !word.includes("=") ? typed.slice(position, position + 2) : word;
  });
}

async function clean({ args: ids, env, flags, print }: Invocation<{ all?: boolean }>): Promise<ExitCode> {
  const { removed, kept } = await cleanRuns({ ids, all: flags.all }, env);
  const lines = [...kept.map(({ id, reason }) => `Kept ${id}: ${reason}`), `Runs removed: ${removed.length}`];
  print(printable(redact(lines.join("\n"))));
  return ids.length > 0 && kept.length > 0 ? EXIT.no : EXIT.done;
}
