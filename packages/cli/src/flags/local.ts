import type { Command } from "commander";

export interface LocalFlags {
  local?: boolean;
  force?: boolean;
}

export function addLocalFlags(command: Command): Command {
  return command
    .option("--local", "use this clone as it stands, not a fresh checkout")
    .option("--force", "with --local, accept uncommitted files without asking; nothing is discarded");
}

/** For a command that reads a whole repository. `withProject` opens what they name. */
export function addProjectArgument(command: Command): Command {
  return addLocalFlags(command.argument("[repository]", "a URL or owner/repo (default: this checkout)"));
}
