import { redact } from "@planwerk/core";
import type { Failure } from "../result.js";
import { cleanLines } from "./index.js";

export interface ExcerptOptions {
  /** Failures whose parts of the log are left out, such as those that the base shares. */
  others?: readonly Failure[];
  /** In characters. Defaults to 16,000. */
  limit?: number;
}

const LINES_PER_FAILURE = { test: 40, suite: 40, diagnostic: 6, command: 0 };
const MAX_LINE = 500;

/** The parts of a log that report `failures`, redacted. With none recognised: the first errors, and the end. */
export function excerptLog(
  text: string,
  failures: readonly Failure[],
  { others = [], limit = 16_000 }: ExcerptOptions = {},
): string {
  // A few lines from the middle of a private key would not be recognised without its markers.
  const lines = cleanLines((text.includes("PRIVATE KEY") ? redact(text) : text).trimEnd());
  const located = failures.filter(({ kind }) => kind !== "command");
  const foreign = new Set(others.map(({ log_line }) => log_line - 1));
  const chosen = new Set<number>();
  let size = 0;
  const take = (start: number, count: number, step = 1): void => {
    for (let at = start; at >= 0 && at < lines.length && Math.abs(at - start) < count; at += step) {
      const line = lines[at] ?? "";
      // TAP announces a test on the line before its verdict.
      if (
        size >= limit ||
        (located.length > 0 && (foreign.has(at) || (at > start && /^ *(?:# Subtest:|1\.\.\d)/.test(line))))
      )
        return;
      if (!chosen.has(at)) size += Math.min(line.length, MAX_LINE) + 1;
      chosen.add(at);
    }
  };
  for (const { log_line, kind } of located) take(log_line - 1, LINES_PER_FAILURE[kind]);
  if (located.length === 0) {
    const alarms = lines.flatMap((line, at) => (/\b(?:error|fail(?:ed|ure)?|panic|exception)\b/i.test(line) ? at : []));
    for (const at of alarms.slice(0, 5)) take(Math.max(0, at - 3), 15);
    take(lines.length - 1, 80, -1);
  }
  const parts = [...chosen]
    .sort((left, right) => left - right)
    .map((at) => (at === 0 || chosen.has(at - 1) ? "" : "[…]\n") + lines[at]);
  // Lines are cut after redaction, since half a secret would not be recognised.
  return redact(parts.join("\n")).replace(new RegExp(`^(.{${MAX_LINE}}).+$`, "gmu"), "$1…");
}
