import { type BlockerClaim, claimBlocker } from "@planwerk/checks";
import picomatch from "picomatch";
import type { Outcome, Receipt } from "./result.js";

export const SOURCE = "document";

/** The files that recording a plan may change. Outside a docs folder, a `.txt` is often a build file. */
export const DOCUMENT_GLOBS: string[] = ["**/*.{md,mdx,markdown,rst,adoc,asciidoc}", "**/{doc,docs}/**/*.txt"];

export function isDocument(path: string): boolean {
  return !/^(?:\/|\.\.\/|\.git\/)/.test(path) && picomatch.isMatch(path, DOCUMENT_GLOBS, { dot: true, nocase: true });
}

export function done(action: Outcome["action"], reason: string, receipt: Receipt): Outcome {
  return { status: receipt.concerns.length > 0 ? "DONE_WITH_CONCERNS" : "DONE", action, reason, receipt };
}

/** It takes a challenge to make this `BLOCKED`. */
export function blocked(action: Outcome["action"], claim: string | BlockerClaim): Outcome {
  const blocker = typeof claim === "string" ? claimBlocker({ source: SOURCE, reason: claim }) : claim;
  return { status: "PARTIAL", action, reason: blocker.reason, blocker };
}
