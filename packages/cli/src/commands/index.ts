import type { Command } from "commander";
import type { Action } from "../invocation.js";

interface CommandEntry {
  summary: string;
  hidden?: boolean;
  load(): Promise<{ define(command: Command, action: Action): void }>;
}

/** Every command, under its heading and in the order of the help text. */
export const COMMANDS: Record<string, Record<string, CommandEntry>> = {
  "Review a change": {
    review: { summary: "review your branch or a pull request", load: () => import("./review.js") },
    check: { summary: "run the checks, and tell what your change broke", load: () => import("./check.js") },
    hygiene: { summary: "ground and merge findings from files, with no model", load: () => import("./hygiene.js") },
  },
  "Build from an issue": {
    elaborate: { summary: "write a rough issue out so that it can be built", load: () => import("./elaborate.js") },
    plan: { summary: "plan an issue or a task", load: () => import("./plan.js") },
    document: { summary: "record a chosen plan in the repository's docs", load: () => import("./document.js") },
    prompt: { summary: "print a prompt for an issue, to paste", load: () => import("./prompt.js") },
    implement: { summary: "turn an issue, task or plan into a proven change", load: () => import("./implement.js") },
    ship: { summary: "drive a Meta Issue's Sub Issues to merged", load: () => import("./ship.js") },
    runs: { summary: "list, show, resume or clean long runs", load: () => import("./runs.js") },
  },
  "Work on a pull request": {
    fix: { summary: "watch a pull request's CI, and repair it", load: () => import("./fix.js") },
    address: { summary: "act on a pull request's review threads", load: () => import("./address.js") },
    rebase: { summary: "rebase a pull request, and resolve its conflicts", load: () => import("./rebase.js") },
  },
  "Study a repository": {
    audit: { summary: "apply the patterns to a whole repository", load: () => import("./audit.js") },
    propose: { summary: "suggest what the project should do next", load: () => import("./propose.js") },
    glossary: { summary: "print a starter CONTEXT.md", load: () => import("./glossary.js") },
    "gap-analysis": { summary: "compare completed features with the code", load: () => import("./gap-analysis.js") },
    "review-prepared": {
      summary: "review feature files before they are built",
      load: () => import("./review-prepared.js"),
    },
  },
  "Keep its knowledge": {
    patterns: { summary: "list, show and check review patterns", load: () => import("./patterns.js") },
    brain: { summary: "mirror, search and distil the project's history", load: () => import("./brain.js") },
    extract: { summary: "copy the wiki's patterns into committed files", load: () => import("./extract.js") },
    sync: { summary: "find and prune stale wiki pages", load: () => import("./sync.js") },
  },
  Tools: {
    issue: { summary: "read, lint, publish and link issues", load: () => import("./issue.js") },
    branch: { summary: "read CI for, fold and publish the current branch", load: () => import("./branch.js") },
    cache: { summary: "show or clear the cached passes", load: () => import("./cache.js") },
    schema: { summary: "print the JSON Schema of a command's output", load: () => import("./schema.js") },
    doctor: { summary: "check that this machine is ready", load: () => import("./doctor.js") },
    completion: { summary: "print a shell's completion script", load: () => import("./completion.js") },
    "gen-man-pages": { summary: "write the manual pages", hidden: true, load: () => import("./gen-man-pages.js") },
    draft: { summary: "a skill", hidden: true, load: () => import("./skill-pointer.js") },
    meta: { summary: "a skill", hidden: true, load: () => import("./skill-pointer.js") },
  },
};
