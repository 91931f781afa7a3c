import type { Command } from "commander";

export interface CaptureFlags {
  capture?: boolean;
  captureWiki?: boolean;
  yes?: boolean;
}

/** `captureOptions` resolves them. A command that never writes the wiki accepts the gate's flags and hides them. */
export function addCaptureFlags(command: Command, { writes = true } = {}): Command {
  const gate = (flags: string, help: string) => command.createOption(flags, help).hideHelp(!writes);
  return command
    .option("--no-capture", "with the wiki on, propose no pages from this run")
    .addOption(gate("--capture-wiki", "write the proposed pages to the wiki, once you have confirmed them"))
    .addOption(gate("--yes", "confirm them in advance"));
}
