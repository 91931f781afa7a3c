import { usageError } from "@planwerk/core";
import type { Command } from "commander";
import type { Action } from "../invocation.js";

/** People type `planwerk draft` and `planwerk meta`, which need a conversation and so are skills. */
export function define(command: Command, action: Action): void {
  command
    .allowUnknownOption()
    .allowExcessArguments()
    .action(
      action(async ({ command: name }): Promise<void> => {
        const hint = `Install the planwerk plugin, then type /planwerk:${name} in Claude Code.`;
        throw usageError("cli.is-a-skill", `${name} is a skill, not a command.`, hint);
      }),
    );
}
