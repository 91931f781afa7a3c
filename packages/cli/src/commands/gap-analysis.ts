import { gapAnalysis, gapIssues, gapsMarkdown } from "@planwerk/workflows/gap-analysis";
import type { Command } from "commander";
import { attribution } from "../attribution.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFeatureFlags, type FeatureFlags, featureChoice } from "../flags/features.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addIssueFlags, type IssueFlags } from "../flags/issues.js";
import { addPatternFlags, addWikiFlags, type PatternFlags, type WikiFlags } from "../flags/knowledge.js";
import { addProjectArgument, type LocalFlags } from "../flags/local.js";
import { addCacheFlags, addModelFlags, type CacheFlags, type ModelFlags, sessionLimit } from "../flags/model.js";
import type { Action, Invocation } from "../invocation.js";
import { issueFiler } from "../issues.js";
import { knowledgeOptions } from "../knowledge.js";
import { type OpenProject, withProject } from "../project.js";
import { printResult } from "../result.js";
import { withServices } from "../services.js";

type Flags = LocalFlags & FeatureFlags & IssueFlags & PatternFlags & WikiFlags & FormatFlag & ModelFlags & CacheFlags;

export function define(command: Command, action: Action): void {
  addProjectArgument(command);
  addFeatureFlags(command);
  addIssueFlags(command);
  addFormatFlag(command, ["markdown", "json"]);
  addPatternFlags(command);
  addWikiFlags(command);
  addModelFlags(command);
  addCacheFlags(command);
  command.action(
    action<Flags>((invocation) =>
      withProject(invocation, { repository: invocation.args[0], needsModel: true }, (opened) =>
        run(invocation, opened),
      ),
    ),
  );
}

async function run(invocation: Invocation<Flags>, opened: OpenProject): Promise<ExitCode> {
  const { project, config, clone } = opened;
  const knowledge = await knowledgeOptions(invocation, { config, repository: project.remote, atBase: !clone });
  const file = await issueFiler(invocation, project);
  const options = { ...featureChoice(invocation, opened), ...sessionLimit(invocation.flags), knowledge };
  return withServices(invocation, config, async (services) => {
    const result = await gapAnalysis(project, options, services);
    printResult(invocation, result, () => gapsMarkdown(result, attribution("Analysed by", result.models)));
    await file?.(gapIssues(result), result.models, services);
    return result.complete ? EXIT.done : EXIT.unfinished;
  });
}
