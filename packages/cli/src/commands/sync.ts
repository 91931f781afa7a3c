import { usageError } from "@planwerk/core";
import { type SyncEntry, syncMarkdown, syncWiki } from "@planwerk/workflows/sync";
import { type Command, Option } from "commander";
import { attribution } from "../attribution.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addWikiRefFlag, type WikiFlags } from "../flags/knowledge.js";
import type { LocalFlags } from "../flags/local.js";
import { addModelFlags, type ModelFlags } from "../flags/model.js";
import { namedRepository } from "../github.js";
import type { Action, Invocation } from "../invocation.js";
import { knowledgeOptions } from "../knowledge.js";
import { type OpenProject, withProject } from "../project.js";
import { printResult } from "../result.js";
import { withServices } from "../services.js";
import { canAsk, confirm } from "../terminal/questions.js";

interface Flags extends LocalFlags, WikiFlags, FormatFlag, ModelFlags {
  prune?: boolean;
  yes?: boolean;
}

export function define(command: Command, action: Action): void {
  command
    .argument("[repository]", "a URL or owner/repo (default: origin)")
    .addOption(new Option("--dry-run", "only report, which is the default").conflicts(["prune", "apply"]))
    .option("--prune", "delete the pages that pass the checks, once you have confirmed them")
    .addOption(new Option("--apply", "the same as --prune").implies({ prune: true }))
    .option("--yes", "confirm them in advance");
  addWikiRefFlag(command);
  addFormatFlag(command, ["markdown", "json"]);
  addModelFlags(command);
  command.action(
    action<Flags>(async (invocation) => {
      const { prune, yes } = invocation.flags;
      if (prune && !yes && !canAsk()) {
        throw usageError(
          "cli.needs-terminal",
          "--prune needs a person at a terminal to confirm.",
          "Add --yes to confirm in advance.",
        );
      }
      // Always the default branch: what a work branch lacks is no reason to delete a page that everybody reads.
      const repository = await namedRepository(invocation, invocation.args[0]);
      return withProject(invocation, { repository, needsModel: true }, (opened) => run(invocation, opened));
    }),
  );
}

async function run(invocation: Invocation<Flags>, { project, config }: OpenProject): Promise<ExitCode> {
  const { flags, progress } = invocation;
  const knowledge = await knowledgeOptions(
    { ...invocation, flags: { ...flags, wiki: true } },
    { config, repository: project.remote },
  );
  const confirmPrune = async (entries: readonly SyncEntry[]): Promise<boolean> => {
    if (flags.yes) return true;
    for (const { path, classification, reason } of entries) {
      progress.onEvent({ type: "step", message: `${path} is ${classification}: ${reason}` });
    }
    return confirm(invocation, `Delete these pages from the wiki of ${knowledge.wiki?.repository}?`);
  };
  const options = { knowledge, ...(flags.prune && { confirmPrune }) };
  const result = await withServices(invocation, config, (services) => syncWiki(project, options, services));
  printResult(invocation, result, () => syncMarkdown(result, attribution("Examined by", result.models)));
  return result.failures.length > 0 || result.pruned?.skipped.length ? EXIT.unfinished : EXIT.done;
}
