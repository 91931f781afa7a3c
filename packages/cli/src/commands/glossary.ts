import { glossary, glossaryMarkdown } from "@planwerk/workflows/glossary";
import type { Command } from "commander";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addProjectArgument, type LocalFlags } from "../flags/local.js";
import { addCacheFlags, addModelFlags, type CacheFlags, type ModelFlags } from "../flags/model.js";
import type { Action } from "../invocation.js";
import { withProject } from "../project.js";
import { printResult } from "../result.js";
import { withServices } from "../services.js";

export function define(command: Command, action: Action): void {
  addProjectArgument(command);
  addFormatFlag(command, ["markdown", "json"]);
  addModelFlags(command);
  addCacheFlags(command);
  command.action(
    action<LocalFlags & FormatFlag & ModelFlags & CacheFlags>((invocation) =>
      withProject(invocation, { repository: invocation.args[0], needsModel: true }, async ({ project, config }) => {
        const result = await withServices(invocation, config, (services) => glossary(project, services));
        printResult(invocation, result, () => glossaryMarkdown(result));
      }),
    ),
  );
}
