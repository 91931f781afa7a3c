import { doctor } from "@planwerk/workflows/doctor";
import type { Command } from "commander";
import { localConfig } from "../config/load.js";
import { EXIT } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { githubFor, referenceContext } from "../github.js";
import type { Action } from "../invocation.js";
import { runnerFor } from "../services.js";
import { columns } from "../terminal/columns.js";

export function define(command: Command, action: Action): void {
  addFormatFlag(command, ["text", "json"]).action(
    action<FormatFlag>(async (invocation) => {
      const checks = await doctor({
        ...invocation,
        runner: async () => runnerFor(invocation),
        github: async () => githubFor(invocation, (await referenceContext(invocation)).repository?.host),
        loadConfig: () => localConfig(invocation),
      });
      const rows = checks.flatMap(({ name, status, detail, hint }) => [
        [status, name, detail],
        ...(hint ? [["", "", hint]] : []),
      ]);
      if (invocation.flags.format === "json") invocation.printJson({ checks });
      else invocation.print(columns(rows));
      return checks.some(({ status }) => status === "failed") ? EXIT.no : EXIT.done;
    }),
  );
}
