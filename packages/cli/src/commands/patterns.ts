import { join } from "node:path";
import { findRepository } from "@planwerk/git";
import { formatPattern, REPOSITORY_PATTERNS } from "@planwerk/patterns";
import { checkPatterns, findPattern, listPatterns, type PatternList } from "@planwerk/workflows/patterns";
import { knowledgeNotes } from "@planwerk/workflows/stages";
import type { Command } from "commander";
import { localConfig } from "../config/load.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addPatternFlags, addWikiFlags, type PatternFlags, type WikiFlags } from "../flags/knowledge.js";
import type { Action, Invocation } from "../invocation.js";
import { knowledgeOptions } from "../knowledge.js";
import { printResult } from "../result.js";

type Flags = PatternFlags & WikiFlags & FormatFlag & { all?: boolean };

const FORMATS = ["text", "json"];

export function define(command: Command, action: Action): void {
  const withSources = (name: string): Command =>
    addFormatFlag(addWikiFlags(addPatternFlags(command.command(name, { isDefault: name === "list" }))), FORMATS);
  withSources("list")
    .description("show the patterns that apply here, and where each comes from")
    .option("--all", "include those of other technologies")
    .action(action(list));
  withSources("show").description("print one pattern").argument("<name>", "its name or file name").action(action(show));
  addFormatFlag(command.command("check"), FORMATS)
    .description("find the faults in pattern files")
    .argument("[dir]", `a directory or one file (default: ${REPOSITORY_PATTERNS})`)
    .action(action(check));
}

async function list(invocation: Invocation<Flags>): Promise<void> {
  const found = await load(invocation, { all: invocation.flags.all });
  printResult(invocation, found, () => describe(found));
}

async function show(invocation: Invocation<Flags>): Promise<void> {
  const { patterns } = await load(invocation, { all: true, maxPatterns: 0 });
  const pattern = findPattern(patterns, invocation.args[0] ?? "");
  printResult(invocation, pattern, () => `${formatPattern(pattern)}\n<!-- ${pattern.source}: ${pattern.path} -->`);
}

async function check(invocation: Invocation<FormatFlag>): Promise<ExitCode> {
  const { args, cwd, env, signal } = invocation;
  const source = args[0] ?? join((await findRepository(cwd, { env, signal }))?.root ?? cwd, REPOSITORY_PATTERNS);
  const result = await checkPatterns(source, { cwd, env, signal });
  const { patterns, faults, advice } = result;
  const lines = [
    ...faults.map((fault) => `fault: ${fault}`),
    ...advice.map((tip) => `advice: ${tip}`),
    `Patterns that load: ${patterns.length}. Faults: ${faults.length}.`,
  ];
  printResult(invocation, result, () => lines.join("\n"));
  return faults.length > 0 ? EXIT.no : EXIT.done;
}

async function load(invocation: Invocation<Flags>, chosen: Pick<Flags, "all" | "maxPatterns">): Promise<PatternList> {
  const { cwd, env, signal, progress } = invocation;
  const config = await localConfig(invocation);
  const options = await knowledgeOptions(invocation, { config, section: config.review });
  const found = await listPatterns(cwd, { ...options, ...chosen }, { env, signal });
  for (const message of found.warnings) progress.onEvent({ type: "warning", message });
  return found;
}

/** Under one heading for each source and technology, which keeps a row within 80 columns. */
function describe({ patterns, tags, ...record }: PatternList): string {
  const groups = new Map<string, string[]>();
  for (const { severity, applies_when, source, name } of patterns) {
    const heading = `${source}, ${applies_when.length > 0 ? `for ${applies_when.join(" or ")}` : "always"}:`;
    const rows = groups.get(heading) ?? [];
    rows.push(`  ${severity.padEnd(8)}  ${name}`);
    groups.set(heading, rows);
  }
  return [
    ...[...groups].flatMap(([heading, rows]) => [heading, ...rows, ""]),
    `Patterns: ${patterns.length}. Technologies here: ${tags.join(", ") || "none"}.`,
    ...knowledgeNotes(record),
  ].join("\n");
}
