import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { releaseWorkspace, Workspace } from "@planwerk/checks";
import { usageError } from "@planwerk/core";
import { type Environment, ifExists, isLocked, withLock } from "@planwerk/core/fs";
import * as z from "zod";
import {
  isFinished,
  lastEvent,
  logDirectoryOf,
  type RunRecord,
  readRecords,
  runsDirectory,
  StartedBy,
} from "./record.js";
import { usageOf } from "./run.js";

export const RunSummary = z.object({
  id: z.string(),
  pipeline: z.string(),
  subject: z.string(),
  title: z.string(),
  state: z.enum(["running", "interrupted", "stopped", "finished"]).describe("`interrupted`: its process was killed"),
  outcome: z.string().nullable().describe("How it last ended"),
  stage: z.string().nullable().describe("Where it is, or would go on"),
  started_at: z.string(),
  updated_at: z.string(),
  cost_usd: z.number(),
  branch: z.string().nullable(),
  workspace: z.string().nullable(),
  started_by: StartedBy.nullable(),
});
export type RunSummary = z.infer<typeof RunSummary>;

export interface FoundRun {
  summary: RunSummary;
  record: RunRecord;
}

/** Every run on this machine, the latest first. */
export async function listRuns(env: Environment = process.env): Promise<FoundRun[]> {
  const root = runsDirectory(env);
  const found: FoundRun[] = [];
  for (const name of (await ifExists(readdir(root))) ?? []) {
    const records = (await readRecords(join(root, name))).sort((a, b) => updatedAt(a).localeCompare(updatedAt(b)));
    const isBusy = records.length > 0 && (await isLocked(join(root, name)));
    found.push(
      ...records.map((record) => ({ record, summary: summarise(record, isBusy && record === records.at(-1)) })),
    );
  }
  return found.sort((a, b) => b.summary.updated_at.localeCompare(a.summary.updated_at));
}

/** The run whose id is or starts with `id`. Without one, the latest that `fits`. */
export async function findRun(
  id: string | undefined,
  env: Environment = process.env,
  fits: (summary: RunSummary) => boolean = () => true,
): Promise<FoundRun> {
  const wanted = id?.trim().toLowerCase();
  const runs = await listRuns(env);
  const [first, second] = runs.filter(({ summary }) =>
    id === undefined ? fits(summary) : wanted && summary.id.startsWith(wanted),
  );
  if (first && (id === undefined || !second)) return first;
  const problem = first
    ? `Several runs start with "${id}".`
    : id === undefined
      ? "There is no such run."
      : `There is no run "${id}".`;
  throw usageError("runs.not-found", problem, "`planwerk runs list` shows their ids.");
}

/** Removes a run's record, logs and worktree, unless it runs or the worktree holds unpushed work. Resolves to that reason. */
export async function cleanRun(
  { record, summary }: FoundRun,
  env: Environment = process.env,
): Promise<string | undefined> {
  const remove = async (): Promise<string | undefined> => {
    const workspace = workspaceOf(record);
    // A later run may have taken the worktree over.
    const others = (await readRecords(dirname(record.path))).filter(
      (other) => other.id !== record.id && !isFinished(other),
    );
    const isShared = others.some((other) => workspaceOf(other)?.path === workspace?.path);
    if (workspace && !isShared && existsSync(workspace.repository)) {
      const release = await releaseWorkspace(workspace, { env });
      if (!release.released) return `${release.reason} Push or merge it, or remove that worktree yourself.`;
    }
    for (const path of [logDirectoryOf(record.path), record.path]) await rm(path, { recursive: true, force: true });
    return undefined;
  };
  return withLock(dirname(record.path), `${summary.pipeline} run`, remove).catch((error) =>
    error.code === "lock.busy" ? "A run on its subject is under way." : Promise.reject(error),
  );
}

function summarise(record: RunRecord, isRunning: boolean): RunSummary {
  const { id, started, events } = record;
  const { pipeline, subject, title } = started;
  const ended = lastEvent(record, "ended");
  const atRest = isFinished(record) ? "finished" : events.at(-1) === ended ? "stopped" : "interrupted";
  const workspace = workspaceOf(record);
  const place = events.findLast((event) => event.type === "checkpoint" || event.type === "stage-started");
  return {
    id,
    pipeline,
    subject,
    title,
    state: isRunning ? "running" : atRest,
    outcome: events.at(-1) === ended ? (ended?.outcome ?? null) : null,
    stage: place?.type === "checkpoint" ? place.next : (place?.stage ?? null),
    started_at: started.time,
    updated_at: updatedAt(record),
    cost_usd: usageOf(events).est_cost_usd,
    branch: workspace?.branch ?? null,
    workspace: workspace?.path ?? null,
    started_by: started.started_by ?? null,
  };
}

function updatedAt({ events, started }: RunRecord): string {
  return (events.at(-1) ?? started).time;
}

function workspaceOf(record: RunRecord): Workspace | undefined {
  return z.object({ workspace: Workspace }).safeParse(lastEvent(record, "checkpoint")?.state).data?.workspace;
}
