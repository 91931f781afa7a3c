import { printable, redact, redactDeep } from "@planwerk/core";
import type { FormatFlag } from "./flags/format.js";
import type { Invocation } from "./invocation.js";

/** Prints a result as one JSON document, or else as text, redacted either way. */
export function printResult(
  { flags, print, printJson }: Invocation<FormatFlag>,
  result: object,
  text: () => string,
  format = flags.format,
): void {
  if (format === "json") printJson(redactDeep(result));
  else print(printable(redact(text())));
}
