import { type Command, Option } from "commander";

export interface PreviewFlags {
  dryRun?: boolean;
  printPrompt?: boolean;
  printBarePrompt?: boolean;
}

/** Flags that each print something instead of doing the work, with their help. At most one may be given. */
export function addPreviewFlags(command: Command, previews: Readonly<Record<string, string>>): Command {
  const options = Object.entries(previews).map(([flag, help]) => new Option(flag, help));
  for (const option of options) {
    const others = options.filter((other) => other !== option);
    command.addOption(option.conflicts(others.map((other) => other.attributeName())));
  }
  return command;
}
