import { printable, redact, redactDeep, usageError } from "@planwerk/core";
import { cleanRun, type FoundRun, findRun, lastEvent, listRuns, type RunEvent } from "@planwerk/workflows/runs";
import type { Command } from "commander";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { RESUME_FLAG } from "../flags/resume.js";
import type { Action, Invocation } from "../invocation.js";
import { createProgram } from "../program.js";
import { columns } from "../terminal/columns.js";
import { seconds, usd } from "../terminal/describe.js";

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

async function list({ env, flags, print, printJson }: Invocation<FormatFlag>): Promise<void> {
  const runs = (await listRuns(env)).map(({ summary }) => summary);
  if (flags.format === "json") return printJson(redactDeep({ runs }));
  const rows = runs.map(({ id, pipeline, state, outcome, stage, updated_at, cost_usd, title }) => [
    id,
    pipeline,
    stage ? `${state} at ${stage}` : state,
    outcome ?? "",
    updated_at.slice(0, 16).replace("T", " "),
    usd(cost_usd),
    title,
  ]);
  const head = ["Run", "Command", "State", "Outcome", "Updated (UTC)", "Cost", "Title"];
  print(runs.length > 0 ? printable(columns([head, ...rows])) : "There are no runs.");
}

async function show({ args: [id], env, flags, print, printJson }: Invocation<FormatFlag>): Promise<void> {
  const { summary, record } = await findRun(id, env);
  if (flags.format === "json")
    return printJson(redactDeep({ ...summary, events: record.events, unknown_events: record.unknown }));
  const facts = [
    ["Run", `${summary.id}, ${summary.state}`],
    ["Subject", `${summary.subject}: ${summary.title}`],
    ["Branch", summary.branch ?? "none"],
    ["Workspace", summary.workspace ?? "none"],
    ["Cost", usd(summary.cost_usd)],
    ["Record", record.path],
  ];
  const timeline = record.events.flatMap((event) => {
    const text = describe(event);
    return text ? [[event.time.slice(0, 19).replace("T", " "), text]] : [];
  });
  const unknown =
    record.unknown.length > 0 && `${record.unknown.length} events are unknown to this version. --format json has them.`;
  print(
    printable(
      redact(
        [columns(facts), columns(timeline), unknown, lastEvent(record, "ended")?.report].filter(Boolean).join("\n\n"),
      ),
    ),
  );
}

function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case "started":
    case "resumed":
      return event.type;
    case "checkpoint":
      return `stage ${event.stage}${event.commit ? ` at ${event.commit.slice(0, 12)}` : ""}`;
    case "session-ended":
      return `  session ${event.usage.name}: ${event.status} in ${seconds(event.usage.duration_ms)}, ${usd(event.usage.est_cost_usd)}`;
    case "recovery":
      return `  trying ${event.stage} again: ${event.reason.split("\n")[0]}`;
    case "ended":
      return `ended: ${event.outcome}`;
    default:
      return undefined;
  }
}

async function resume({ args, env, signal }: Invocation, command: Command): Promise<ExitCode> {
  const id = args[0]?.startsWith("-") ? undefined : args[0];
  const extra = args.slice(id === undefined ? 0 : 1);
  const { summary } = await findRun(id, env, ({ state }) => state === "stopped" || state === "interrupted");
  const { started_by, state } = summary;
  if (state === "finished") {
    throw usageError(
      "runs.finished",
      `Run ${summary.id} has finished.`,
      `\`planwerk runs show ${summary.id}\` prints its report.`,
    );
  }
  if (!started_by) {
    throw usageError(
      "runs.not-a-command",
      `Run ${summary.id} was not started by a command of its own.`,
      "Run what started it again.",
    );
  }
  const typed = [...started_by.args, ...globalArguments(command.parent as Command), ...extra];
  await createProgram(signal).parseAsync([...typed, "-C", started_by.cwd, RESUME_FLAG, summary.id], { from: "user" });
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

async function clean({ args, env, flags, print }: Invocation<{ all?: boolean }>): Promise<ExitCode> {
  const isDue = ({ summary }: FoundRun): boolean => flags.all || summary.state === "finished";
  const runs =
    args.length > 0 ? await Promise.all(args.map((id) => findRun(id, env))) : (await listRuns(env)).filter(isDue);
  let removed = 0;
  for (const found of runs) {
    const obstacle = await cleanRun(found, env);
    if (obstacle) print(printable(`Kept ${found.summary.id}: ${obstacle}`));
    else removed++;
  }
  print(`Runs removed: ${removed}`);
  return args.length > 0 && removed < runs.length ? EXIT.no : EXIT.done;
}
