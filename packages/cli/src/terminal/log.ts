import { redact, redactDeep } from "@planwerk/core";
import { wrapForStderr } from "./wrap.js";

/** Writes one entry to stderr: the message, or with `--log-format json` a line that also holds the event's fields. */
export function writeLog(format: "text" | "json" | undefined, message: string, event: object): void {
  const line =
    format === "json"
      ? JSON.stringify(redactDeep({ time: new Date().toISOString(), ...event, message }))
      : wrapForStderr(redact(message));
  process.stderr.write(`${line}\n`);
}
