import { usageError } from "@planwerk/core";
import { footer } from "@planwerk/github";
import { Severity } from "@planwerk/hygiene";
import {
  filterPrepared,
  openImprovementPull,
  preparedMarkdown,
  reviewPrepared,
} from "@planwerk/workflows/review-prepared";
import type { Command } from "commander";
import { attribution, credit } from "../attribution.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFeatureFlags, type FeatureFlags, featureChoice } from "../flags/features.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addPatternFlags, addWikiFlags, type PatternFlags, type WikiFlags } from "../flags/knowledge.js";
import { addProjectArgument, type LocalFlags } from "../flags/local.js";
import { addCacheFlags, addModelFlags, type CacheFlags, type ModelFlags, sessionLimit } from "../flags/model.js";
import { oneOf, text } from "../flags/values.js";
import type { Action, Invocation } from "../invocation.js";
import { knowledgeOptions } from "../knowledge.js";
import { githubOf, type OpenProject, withProject } from "../project.js";
import { printResult } from "../result.js";
import { surroundings, withServices } from "../services.js";

interface Flags extends LocalFlags, FeatureFlags, PatternFlags, WikiFlags, FormatFlag, ModelFlags, CacheFlags {
  minSeverity?: Severity;
  createPr?: boolean;
  prBranch?: string;
  prBase?: string;
}

export function define(command: Command, action: Action): void {
  addProjectArgument(command);
  addFeatureFlags(command)
    .option("--min-severity <severity>", "show only critical, warning or info and worse", oneOf(Severity.options))
    .option("--create-pr", "open a pull request that settles the warnings and worse")
    .option("--pr-branch <branch>", "its branch (default: planwerk-agent/improve-prepared-features)", text)
    .option("--pr-base <branch>", "its base (default: the default branch)", text);
  addFormatFlag(command, ["markdown", "json"]);
  addPatternFlags(command);
  addWikiFlags(command);
  addModelFlags(command);
  addCacheFlags(command);
  command.action(
    action<Flags>((invocation) => {
      const { createPr, prBranch, prBase } = invocation.flags;
      if (!createPr && (prBranch || prBase)) {
        throw usageError("cli.bad-flags", "--pr-branch and --pr-base open nothing by themselves.", "Add --create-pr.");
      }
      return withProject(invocation, { repository: invocation.args[0], needsModel: true }, (opened) =>
        run(invocation, opened),
      );
    }),
  );
}

async function run(invocation: Invocation<Flags>, opened: OpenProject): Promise<ExitCode> {
  const { project, config, clone } = opened;
  const { createPr, prBranch: branch, prBase: base, minSeverity } = invocation.flags;
  const knowledge = await knowledgeOptions(invocation, { config, repository: project.remote, atBase: !clone });
  const target = createPr ? await githubOf(invocation, project, "--create-pr") : undefined;
  const options = {
    ...featureChoice(invocation, opened),
    ...sessionLimit(invocation.flags),
    knowledge,
    rewrite: createPr,
  };
  const result = await withServices(invocation, config, (services) => reviewPrepared(project, options, services));
  try {
    const signed = footer("Rewritten by", { ...credit(invocation.command), model: result.models[0] });
    result.written =
      target &&
      (await openImprovementPull(
        project,
        result,
        { ...target, branch, base, footer: signed },
        surroundings(invocation),
      ));
  } finally {
    // The review is paid for, whatever became of the pull request.
    const shown = filterPrepared(result, minSeverity);
    printResult(invocation, shown, () => preparedMarkdown(shown, attribution("Reviewed by", result.models)));
  }
  return result.complete && !result.written?.skipped.length ? EXIT.done : EXIT.unfinished;
}
