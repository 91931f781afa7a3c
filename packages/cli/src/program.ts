import { Command } from "commander";
import { COMMANDS } from "./commands/index.js";
import { addGlobalFlags } from "./flags/global.js";
import { actionFor } from "./invocation.js";
import { version } from "./package.js";

const PULL_REQUEST = /^\d+$|#\d+$|\/pull\/\d+/;

/** The command tree. A command's flags and code are loaded only once it has been chosen. */
export function createProgram(signal: AbortSignal): Command {
  const program = new Command("planwerk")
    .description("Review changes and turn issues into merged pull requests with headless Claude Code.")
    .version(version, "--version", "print the version")
    .helpCommand(false)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  addGlobalFlags(program);
  for (const [name, { summary, hidden }] of Object.entries(COMMANDS)) {
    program.command(name, { hidden }).description(summary).configureHelp({ showGlobalOptions: true });
  }
  return program.hook("preSubcommand", (_, command) => loadCommand(command, signal));
}

/** Gives one of the program's commands its arguments, flags and action. */
export async function loadCommand(command: Command, signal: AbortSignal): Promise<void> {
  (await COMMANDS[command.name()]?.load())?.define(command, actionFor(signal));
}

/** Every command that the help lists, loaded, by its full name. The program itself comes first. */
export async function allCommands(signal: AbortSignal): Promise<[name: string, command: Command][]> {
  const program = createProgram(signal);
  await Promise.all(program.commands.map((command) => loadCommand(command, signal)));
  const below = (name: string, command: Command): [string, Command][] => [
    [name, command],
    ...command
      .createHelp()
      .visibleCommands(command)
      .filter((child) => child.parent)
      .flatMap((child) => below(`${name} ${child.name()}`, child)),
  ];
  return below(program.name(), program);
}

/** Spells out the short forms: `planwerk PR`, `planwerk help COMMAND` and the cache flags. */
export function expandShorthand(args: readonly string[]): string[] {
  if (args.length === 0) return ["--help"];
  if (args[0] === "help") return [...args.slice(1), "--help"];
  const cacheForms: Record<string, string[]> = {
    "--clear-cache": ["cache", "clear"],
    "--clear-cache-scope": [],
    "--cache-stats": ["cache", "stats"],
    "--cache-inspect": ["cache", "inspect"],
  };
  if (Object.hasOwn(cacheForms, args[0] ?? "")) return args.flatMap((arg) => cacheForms[arg] ?? arg);
  const named = args.some((arg) => Object.hasOwn(COMMANDS, arg));
  return !named && args.some((arg) => PULL_REQUEST.test(arg)) ? ["review", ...args] : [...args];
}
