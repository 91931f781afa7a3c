import { sections, untrusted } from "../text.js";
import { type Finder, finder } from "./finder.js";

export interface ReviewBrief {
  /** The repository's own checklist, which replaces the built-in one. */
  checklist?: string;
  /** The repository's list of open work. */
  todos?: string;
}

const builtInChecklist = `- Logic: boundaries, empty and absent values, inverted or incomplete conditions, a new case that an existing switch does not handle.
- Callers: every use of a changed signature, return value, default or stored format.
- Failure: errors that are swallowed or lose their cause, cleanup skipped on an early exit, half-finished writes, retries that repeat an effect, waits with no limit.
- Trust: outside input that reaches a query, command, path, page or prompt; a missing permission check; a secret in code or logs.
- Shared state: check-then-act, unawaited work, order that is assumed and not enforced.
- Removals: what a deleted guard, test or branch was protecting.
- Dependencies: a new one that is unneeded, unpinned or not the package it seems to be.`;

/** The main review. */
export function reviewPass({ checklist, todos }: ReviewBrief = {}): Finder {
  return finder(
    "review",
    sections(
      "Review the change as the person who must approve it.",
      "First compare the diff with the stated intent, if there is one. Report what is promised and missing, and what is changed without being asked for.",
      "Then take each changed file through this checklist:",
      untrusted("checklist", checklist) || builtInChecklist,
      "Then look for its tests and documents. New behaviour needs a test that would fail without it, at the levels the project already tests on: unit, and end-to-end where there is such a suite (an e2e folder, Chainsaw, kuttl, chart tests). A changed flag, setting or public interface needs its documentation changed with it.",
      todos && "Report an item of this list that the change completes and leaves listed, or works against:",
      untrusted("todos", todos),
      "You are done when you have read every hunk and have followed every changed interface to its callers. Then reply with your findings and a summary.",
    ),
  );
}
