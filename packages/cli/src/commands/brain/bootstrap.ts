import { usageError } from "@planwerk/core";
import { formatRepo, parseRepoRef } from "@planwerk/github";
import { type BootstrapResult, bootstrapBrain, type UnpushedPage } from "@planwerk/workflows/brain-bootstrap";
import { localConfig } from "../../config/load.js";
import { EXIT, type ExitCode } from "../../exit.js";
import type { FormatFlag } from "../../flags/format.js";
import type { ModelFlags } from "../../flags/model.js";
import { githubFor, namedRepository } from "../../github.js";
import type { Invocation } from "../../invocation.js";
import { printResult } from "../../result.js";
import { withServices } from "../../services.js";
import { columns } from "../../terminal/columns.js";
import { canAsk, confirm } from "../../terminal/questions.js";

interface Flags extends FormatFlag, ModelFlags {
  source?: "api" | "mirror";
  skip?: string[];
  writeWiki?: boolean;
  dryRun?: boolean;
}

export async function run(invocation: Invocation<Flags>): Promise<ExitCode> {
  const { args, flags, cwd, env } = invocation;
  if (flags.writeWiki && !flags.dryRun && !canAsk()) {
    const hint = "Run it without --write-wiki here, then again with it at a terminal. No unit is read twice.";
    throw usageError("cli.needs-terminal", "--write-wiki needs a person at a terminal to confirm the pages.", hint);
  }
  const repository = await namedRepository(invocation, args[0]);
  const config = await localConfig(invocation);
  const wikiRepository = formatRepo(
    config.wiki.repo ? parseRepoRef(config.wiki.repo, { env, repository }) : repository,
  );
  const github = await githubFor(invocation, repository.host);
  const confirmPush = (pages: readonly UnpushedPage[]): Promise<boolean> => {
    const list = columns(pages.map(({ path, expected }) => [expected === null ? "new" : "changed", path]));
    const note = "These pages in .planwerk-brain-sync come from text that anyone could write. Read them first.";
    invocation.progress.onEvent({ type: "step", message: `${note}\n${list}` });
    return confirm(invocation, `Push them to the wiki of ${wikiRepository}?`);
  };
  const { source, skip, dryRun, writeWiki } = flags;
  const options = { github, cwd, source, skip, dryRun, wikiRepository, ...(writeWiki && { confirmPush }) };
  const result = await withServices(invocation, config, (services) => bootstrapBrain(repository, options, services));

  printResult(invocation, result, () => describe(result));
  return result.stopped || result.pushed?.skipped.length ? EXIT.unfinished : EXIT.done;
}

function describe({ directory, units, rulings, unpushed, diverged, pushed, stopped }: BootstrapResult): string {
  const counts = Object.entries(units).map(([kind, { total, remaining }]) => ({ kind, total, remaining }));
  const sum = (key: "total" | "remaining"): number => counts.reduce((all, count) => all + count[key], 0);
  const rows = [...counts, { kind: "all", total: sum("total"), remaining: sum("remaining") }];
  const list = (heading: string, lines: readonly string[] = []): string =>
    lines.length > 0 ? [heading, ...lines.map((line) => `  ${line.replace(/\s+/g, " ")}`)].join("\n") : "";
  return [
    columns([["Units", "Total", "Remaining"], ...rows.map((row) => Object.values(row).map(String))]),
    list(
      "Reviewed:",
      rulings.map(({ verdict, path, unit, reason }) => `${verdict} ${path} (${unit}): ${reason}`),
    ),
    list("Pushed:", pushed?.applied),
    list(
      "Left alone in the wiki:",
      pushed?.skipped.map(({ path, reason }) => `${path}: ${reason}`),
    ),
    list(`Not pushed. Read them in ${directory}, then run with --write-wiki:`, unpushed),
    list("Diverged, so never pushed. Make both texts the same, or delete yours to take the wiki's:", diverged),
    stopped &&
      `INCOMPLETE: stopped at ${stopped.unit}. ${stopped.message} ${stopped.hint}\nThe next run continues there, or passes over it with --skip ${stopped.unit}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
