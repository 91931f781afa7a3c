import { issuesMarkdown, proposalIssue, proposalsMarkdown, propose } from "@planwerk/workflows/propose";
import type { Command } from "commander";
import { attribution } from "../attribution.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addIssueFlags, type IssueFlags } from "../flags/issues.js";
import {
  addBrainFlags,
  addPatternFlags,
  addWikiFlags,
  type BrainFlags,
  type PatternFlags,
  type WikiFlags,
} from "../flags/knowledge.js";
import { addProjectArgument, type LocalFlags } from "../flags/local.js";
import { addCacheFlags, addModelFlags, type CacheFlags, type ModelFlags } from "../flags/model.js";
import { githubFor } from "../github.js";
import type { Action, Invocation } from "../invocation.js";
import { issueFiler } from "../issues.js";
import { knowledgeOptions } from "../knowledge.js";
import { type OpenProject, withProject } from "../project.js";
import { printResult } from "../result.js";
import { withServices } from "../services.js";

type Flags = LocalFlags & PatternFlags & WikiFlags & BrainFlags & IssueFlags & FormatFlag & ModelFlags & CacheFlags;

export function define(command: Command, action: Action): void {
  addProjectArgument(command);
  addFormatFlag(command, ["markdown", "json", "issues"]);
  addIssueFlags(command);
  addPatternFlags(command);
  addWikiFlags(command);
  addBrainFlags(command);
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

async function run(invocation: Invocation<Flags>, { project, config, clone }: OpenProject): Promise<void> {
  const { flags } = invocation;
  const { remote } = project;
  const context = { config, section: config.propose, repository: remote, atBase: !clone, brain: true };
  const knowledge = await knowledgeOptions(invocation, context);
  const file = await issueFiler(invocation, project);
  // Filing makes that comparison itself.
  const listIssues =
    remote && flags.issueDedupe && !file
      ? async () => (await githubFor(invocation, remote.host)).listIssues(remote)
      : undefined;
  await withServices(invocation, config, async (services) => {
    const result = await propose(project, { knowledge, listIssues }, services);
    const format = flags.format ?? config.propose.format;
    const text = (): string =>
      format === "issues"
        ? issuesMarkdown(result)
        : proposalsMarkdown(result, attribution("Proposed by", result.models));
    printResult(invocation, result, text, format);
    await file?.(result.proposals.map(proposalIssue), result.models, services);
  });
}
