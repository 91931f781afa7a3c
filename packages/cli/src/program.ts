import { redact } from "@planwerk/core";
import type { Command } from "commander";
import { COMMANDS } from "./commands/index.js";
import { addGlobalFlags } from "./flags/global.js";
import { CommandWithSwitches } from "./flags/switches.js";
import { formatHelp } from "./help.js";
import { actionFor } from "./invocation.js";
import { version } from "./package.js";
import { wrapForStderr } from "./terminal/wrap.js";

/** The command tree. A command's flags and code are loaded only once it has been chosen. */
export function createProgram(signal: AbortSignal): Command {
  const program = new CommandWithSwitches("planwerk")
    .description("Review changes and turn issues into merged pull requests with headless Claude Code.")
    .version(version, "--version", "print the version")
    .helpCommand(false)
    .helpOption("-h, --help", "print this help")
    .configureHelp({ formatHelp, minWidthToWrap: 20 })
    // Its errors quote what was typed, which may be an address with a token in it.
    .configureOutput({ outputError: (message, write) => write(wrapForStderr(redact(message))) })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  addGlobalFlags(program);
  for (const [group, commands] of Object.entries(COMMANDS)) {
    for (const [name, { summary, hidden }] of Object.entries(commands))
      program
        .command(name, { hidden })
        .description(summary)
        .helpGroup(`${group}:`)
        .helpCommand(false)
        .hook("preSubcommand", refuseUnknownSubcommand);
  }
  return program.hook("preSubcommand", (_, command) => loadCommand(command, signal));
}

/** Commander would hand the word to the default subcommand, as an argument too many. */
function refuseUnknownSubcommand(group: Command, chosen: Command): void {
  const [word] = group.args;
  if (word === undefined || word.startsWith("-") || word === chosen.name()) return;
  const names = group.commands.map((command) => command.name());
  group.error(`error: unknown command '${word}'. Use one of: ${names.join(", ")}.`);
}

/** Gives one of the program's commands its arguments, flags and action. */
export async function loadCommand(command: Command, signal: AbortSignal): Promise<void> {
  const entry = Object.values(COMMANDS).find((commands) => command.name() in commands)?.[command.name()];
  (await entry?.load())?.define(command, actionFor(signal));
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
