import { redactDeep } from "@planwerk/core";
import { check } from "@planwerk/workflows/check";
import type { Command } from "commander";
import { localConfig } from "../config/load.js";
import { EXIT } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { addModelFlags, type ModelFlags } from "../flags/model.js";
import { oneOf, text } from "../flags/values.js";
import type { Action } from "../invocation.js";
import { withServices } from "../services.js";
import { renderCheck } from "../terminal/check.js";

interface Flags extends FormatFlag<"text" | "json">, ModelFlags {
  base?: string;
  repair?: boolean;
  compareAll?: boolean;
  credentials?: "keep" | "withhold";
  allowUntrusted?: boolean;
  cache: boolean;
}

export function define(command: Command, action: Action): void {
  command
    .usage("[options] [-- command...]")
    .argument("[command...]", "the check to run (default: checks: in the config file, else the repository's own)")
    .option("--base <ref>", "compare with this branch or commit (default: the default branch)", text)
    .option("--repair", "run the declared fixers, then a model, on what the change broke")
    .option("--compare-all", "run passing checks on the base too, to see what the change fixed")
    .option(
      "--credentials <mode>",
      "keep or withhold secrets in the environment (default: withhold if a commit is someone else's)",
      oneOf(["keep", "withhold"]),
    )
    .option("--allow-untrusted", "let --repair start a session on someone else's change")
    .option("--no-cache", "run the base even if its result is cached");
  addFormatFlag(command, ["text", "json"]);
  addModelFlags(command);
  command.action(
    action<Flags>(async (invocation) => {
      const { args, cwd, env, flags } = invocation;
      const { base, repair, compareAll, credentials, allowUntrusted, cache } = flags;
      const config = await localConfig(invocation);
      const sources = { directory: cwd, command: args, config: config.checks, passEnv: config["pass-env"] };
      const options = { ...sources, base, repair, compareAll, credentials, allowUntrusted, cache };
      const result = await withServices(invocation, config, (services) => check(options, services));
      if (flags.format === "json") invocation.printJson(redactDeep(result));
      else invocation.print(renderCheck(result, Boolean(process.stdout.isTTY) && !env.NO_COLOR && env.TERM !== "dumb"));
      return result.route === "ready" ? EXIT.done : EXIT.no;
    }),
  );
}
