import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import { releaseWorkspace } from "@planwerk/checks";
import { type Environment, withLock } from "@planwerk/core/fs";
import { findRun, listRuns, type RunSummary, workspaceOf } from "./inspect.js";
import { isFinished, logDirectoryOf, readRecords } from "./record.js";

export interface Cleaning {
  removed: string[];
  kept: { id: string; reason: string }[];
}

/**
 * Removes runs with their logs and worktrees: those with these `ids`, or else the finished ones, or `all`. One that is
 * under way, or whose worktree holds unpushed work, is kept.
 */
export async function cleanRuns(
  { ids = [], all = false }: { ids?: readonly string[]; all?: boolean } = {},
  env: Environment = process.env,
): Promise<Cleaning> {
  const runs =
    ids.length > 0
      ? await Promise.all(ids.map((id) => findRun(id, env)))
      : (await listRuns(env)).filter(({ state }) => all || state === "finished");
  const cleaning: Cleaning = { removed: [], kept: [] };
  for (const [id, run] of new Map(runs.map((one) => [one.id, one]))) {
    const reason = await withLock(dirname(run.record), `${run.pipeline} run`, () => remove(run, env)).catch((error) =>
      error.code === "lock.busy" ? "A run on its subject is under way." : Promise.reject(error),
    );
    if (reason) cleaning.kept.push({ id, reason });
    else cleaning.removed.push(id);
  }
  return cleaning;
}

async function remove({ id, record }: RunSummary, env: Environment): Promise<string | undefined> {
  const records = await readRecords(dirname(record));
  const own = records.find((one) => one.id === id);
  const workspace = own && workspaceOf(own);
  // A later run may have taken the worktree over.
  const isShared = records.some((one) => one !== own && !isFinished(one) && workspaceOf(one)?.path === workspace?.path);
  if (workspace && !isShared && existsSync(workspace.repository)) {
    const release = await releaseWorkspace(workspace, { env });
    if (!release.released) return `${release.reason} Push or merge it, or remove that worktree yourself.`;
  }
  for (const path of [logDirectoryOf(record), record]) await rm(path, { recursive: true, force: true });
  return undefined;
}
