import { WorkspaceMode } from "@planwerk/checks";
import { documentationMarkdown, documentPlan } from "@planwerk/workflows/document";
import { readPlan } from "@planwerk/workflows/plan";
import type { Command } from "commander";
import { localConfig } from "../config/load.js";
import { EXIT_OF_STATUS } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addModelFlags, type ModelFlags } from "../flags/model.js";
import { oneOf, text } from "../flags/values.js";
import { readInput } from "../input.js";
import type { Action } from "../invocation.js";
import { printResult } from "../result.js";
import { withServices } from "../services.js";

interface Flags extends ModelFlags, FormatFlag {
  plan: string;
  workspace?: WorkspaceMode;
  base?: string;
}

export function define(command: Command, action: Action): void {
  command
    .usage("--plan <file> [options] [-- command...]")
    .argument("[command...]", "the check to run (default: as for planwerk check)")
    .requiredOption("--plan <file>", "the plan, as Markdown or as JSON from planwerk plan; - is stdin", text)
    .option("--workspace <mode>", `${WorkspaceMode.options.join(", ")} (default: auto)`, oneOf(WorkspaceMode.options))
    .option("--base <branch>", "the branch to start from (default: the default branch)", text);
  addFormatFlag(addModelFlags(command), ["markdown", "json"]).action(
    action<Flags>(async (invocation) => {
      const { args, cwd, flags } = invocation;
      const plan = readPlan(await readInput(invocation, flags.plan), flags.plan === "-" ? undefined : flags.plan);
      const config = await localConfig(invocation);
      const place = { directory: cwd, mode: flags.workspace, base: flags.base };
      const checks = { command: args, config: config.checks, passEnv: config["pass-env"] };
      const result = await withServices(invocation, config, (services) =>
        documentPlan(plan, place, { checks }, services),
      );
      printResult(invocation, result, () => documentationMarkdown(result));
      return EXIT_OF_STATUS[result.status];
    }),
  );
}
