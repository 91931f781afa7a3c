import { usageError } from "@planwerk/core";
import { footer } from "@planwerk/github";
import {
  type Destination,
  type Extraction,
  extractPatterns,
  patternsNamed,
  type WikiPattern,
} from "@planwerk/workflows/extract";
import { type Command, Option } from "commander";
import { credit } from "../attribution.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addWikiRefFlag, type WikiFlags } from "../flags/knowledge.js";
import type { LocalFlags } from "../flags/local.js";
import { repeatable } from "../flags/values.js";
import type { Action, Invocation } from "../invocation.js";
import { knowledgeOptions } from "../knowledge.js";
import { githubOf, localClone, type OpenProject, withProject } from "../project.js";
import { printResult } from "../result.js";
import { surroundings } from "../services.js";
import { canAsk, chooseAny } from "../terminal/questions.js";

interface Flags extends LocalFlags, WikiFlags, FormatFlag {
  all?: boolean;
  pattern?: string[];
  toCatalog?: boolean;
  overwrite?: boolean;
}

export function define(command: Command, action: Action): void {
  command
    .argument("[repository]", "a URL or owner/repo (default: origin)")
    .addOption(new Option("--all", "take every pattern").conflicts("pattern"))
    .option("--pattern <stem>", "take the pattern with this file name; repeatable", repeatable)
    .option("--local", "write into this clone, and open no pull request")
    .option("--force", "with --local, accept uncommitted files without asking; nothing is discarded")
    .addOption(new Option("--to-catalog", "write into the catalog of this checkout of planwerk").conflicts("local"))
    .option("--overwrite", "replace files that exist with another text");
  addWikiRefFlag(command);
  addFormatFlag(command, ["markdown", "json"]);
  command.action(
    action<Flags>((invocation) => {
      const { all, pattern } = invocation.flags;
      if (!all && !pattern && !canAsk()) {
        throw usageError("cli.needs-terminal", "Nobody is there to pick patterns.", "Add --all or --pattern STEM.");
      }
      return withProject(invocation, { repository: invocation.args[0], needsModel: false }, (opened) =>
        run(invocation, opened),
      );
    }),
  );
}

async function run(invocation: Invocation<Flags>, opened: OpenProject): Promise<ExitCode> {
  const { flags } = invocation;
  const { project, config } = opened;
  const knowledge = await knowledgeOptions(
    { ...invocation, flags: { ...flags, wiki: true } },
    { config, repository: project.remote },
  );
  const choose = async (patterns: readonly WikiPattern[]): Promise<readonly WikiPattern[]> => {
    if (flags.pattern) return patternsNamed(patterns, flags.pattern);
    if (flags.all || patterns.length === 0) return patterns;
    const choices = patterns.map((value) => ({ value, label: value.stem, hint: `${value.severity}: ${value.name}` }));
    return chooseAny(invocation, "Which patterns shall be extracted?", choices);
  };
  const destination = await destinationOf(invocation, opened);
  const result = await extractPatterns(
    { knowledge, destination, choose, overwrite: flags.overwrite },
    surroundings(invocation),
  );
  printResult(invocation, result, () => describe(result));
  return result.skipped.length > 0 ? EXIT.unfinished : EXIT.done;
}

async function destinationOf(invocation: Invocation<Flags>, { project }: OpenProject): Promise<Destination> {
  const { local, toCatalog } = invocation.flags;
  if (local) return { kind: "checkout", root: project.repository.root };
  if (toCatalog) return { kind: "catalog", root: (await localClone(invocation)).root };
  const signed = footer("Extracted by", { ...credit(invocation.command), model: null });
  return { kind: "pull-request", ...(await githubOf(invocation, project, "A pull request")), footer: signed };
}

function describe({ applied, skipped, pull_request }: Extraction): string {
  const lines = [
    ...applied.map((path) => `Extracted: ${path}`),
    ...skipped.map(({ path, reason }) => `Left alone: ${path} (${reason})`),
    skipped.some(({ reason }) => reason.endsWith("another text")) && "Add --overwrite to replace a file that exists.",
    pull_request && `Pull request: ${pull_request}`,
  ];
  return lines.filter(Boolean).join("\n") || "There is no pattern to extract.";
}
