import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import type { Action } from "../invocation.js";
import { version } from "../package.js";
import { allCommands } from "../program.js";

/** What an 80-column terminal leaves inside the margins of `man`. */
const PAGE_WIDTH = 71;

export function define(command: Command, action: Action): void {
  command.argument("<directory>").action(
    action(async ({ args: [directory = ""], cwd, signal }) => {
      const folder = resolve(cwd, directory);
      await mkdir(folder, { recursive: true });
      for (const [name, each] of await allCommands(signal)) {
        const page = name.replaceAll(" ", "-");
        const usage = each
          .configureHelp({ ...each.configureHelp(), helpWidth: PAGE_WIDTH })
          .helpInformation()
          .replaceAll("\\", "\\e")
          .replace(/^[.']/gm, "\\&$&");
        const head = `.TH ${page.toUpperCase()} 1 "" "planwerk ${version}"\n.SH NAME\n${page} \\- ${each.description()}`;
        await writeFile(join(folder, `${page}.1`), `${head}\n.SH DESCRIPTION\n.nf\n${usage}.fi\n`);
      }
    }),
  );
}
