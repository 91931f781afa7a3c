import type { Command } from "commander";
import { count, repeatable, text } from "./values.js";

export interface PatternFlags {
  patterns?: string[];
  repoPatterns?: boolean;
  localPatterns?: boolean;
  maxPatterns?: number;
}

export function addPatternFlags(command: Command): Command {
  return command
    .option("--patterns <source>", "add a directory, github:O/R[/DIR][@REF] or git+https://…; repeatable", repeatable)
    .option("--no-repo-patterns", "leave out .planwerk/review_patterns")
    .option("--no-local-patterns", "leave out the built-in catalog and ./patterns")
    .option("--max-patterns <n>", "use only the most severe; 0 uses all", count);
}

export interface WikiFlags {
  wiki?: boolean;
  wikiRef?: string;
}

export function addWikiFlags(command: Command): Command {
  return addOptIn(addWikiRefFlag(command), "wiki", "read patterns and memory from the repository's wiki");
}

/** For a command whose subject is the wiki, and which so needs no opt-in. */
export function addWikiRefFlag(command: Command): Command {
  return command.option("--wiki-ref <ref>", "the wiki's branch, tag or commit (default: its latest state)", text);
}

export interface BrainFlags {
  brain?: boolean;
}

/** For review, audit, propose, elaborate and implement, which also pass `brain: true` to `knowledgeOptions`. */
export function addBrainFlags(command: Command): Command {
  return addOptIn(command, "brain", "let read-only sessions search the mirror that `brain sync` keeps");
}

function addOptIn(command: Command, name: string, description: string): Command {
  let refused = false;
  // Commander lets the last of a pair win. The opt-out must, wherever it stands.
  const keepOptOut = (): void => {
    if (refused) command.setOptionValue(name, false);
  };
  return command
    .option(`--${name}`, description)
    .option(`--no-${name}`, "do not, whatever else says so")
    .on(`option:no-${name}`, () => {
      refused = true;
    })
    .on(`option:${name}`, keepOptOut);
}
