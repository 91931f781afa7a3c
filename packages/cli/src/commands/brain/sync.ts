import { setFlagsFromString } from "node:v8";
import { type SyncResult, syncMirror } from "@planwerk/brain";
import { formatRepo } from "@planwerk/github";
import { EXIT, type ExitCode } from "../../exit.js";
import type { FormatFlag } from "../../flags/format.js";
import { githubFor, namedRepository } from "../../github.js";
import type { Invocation } from "../../invocation.js";
import { printResult } from "../../result.js";
import { columns } from "../../terminal/columns.js";
import { mirrorProgress } from "./progress.js";

export async function run(invocation: Invocation<FormatFlag & { full?: boolean }>): Promise<ExitCode> {
  const { args, flags, env, signal, progress } = invocation;
  // A sync holds little and discards much. Left alone, V8 lets the heap reach four times what is held, or more.
  setFlagsFromString("--optimize-for-size");
  const repository = await namedRepository(invocation, args[0]);
  const github = await githubFor(invocation, repository.host);
  progress.onEvent({ type: "step", message: `Syncing ${formatRepo(repository)}` });
  const onEvent = mirrorProgress(invocation);
  const result = await syncMirror(repository, { github, full: flags.full, env, signal, onEvent });

  const failures = result.failures.map(({ part, message, hint }) => `The ${part} did not sync: ${message} ${hint}`);
  for (const message of [...result.warnings, ...failures]) progress.onEvent({ type: "warning", message });
  printResult(invocation, result, () => describe(result));
  return failures.length > 0 ? EXIT.unfinished : EXIT.done;
}

function describe({ repository, mirror, synced_at, items, history, wiki }: SyncResult): string {
  const changes = (part: SyncResult["items"]): string =>
    part ? `${part.total} (${part.updated} new or changed, ${part.removed} removed)` : "failed";
  const rows = [
    ["Items", changes(items)],
    ["Commits", changes(history)],
    ["Wiki", wiki ?? "failed"],
    ["Mirror", mirror],
  ];
  const lead = synced_at ? `Synced ${repository} at ${synced_at}.` : "INCOMPLETE: run the command again to continue.";
  return `${lead}\n${columns(rows)}`;
}
