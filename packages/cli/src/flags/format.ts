import type { Command } from "commander";
import { oneOf } from "./values.js";

export interface FormatFlag<Format extends string = string> {
  format?: Format;
}

/** The first format is the default. The flag itself has none, so that the config file can be asked next. */
export function addFormatFlag(command: Command, formats: readonly string[]): Command {
  return command.option("--format <format>", `${formats.join(", ")} (default: ${formats[0]})`, oneOf(formats));
}
