import { existsSync } from "node:fs";
import { Workspace } from "@planwerk/checks";
import { messageOf } from "@planwerk/core";
import { committer } from "@planwerk/git";
import { type Attribution, formatItem } from "@planwerk/github";
import * as z from "zod";
import type { StartedBy } from "../runs/record.js";
import { type Run, withRun } from "../runs/run.js";
import { drive, type Pipeline, recordedIn } from "../stages/driver.js";
import { forgetEdits } from "../stages/editing.js";
import type { KnowledgeOptions } from "../stages/knowledge.js";
import type { Services } from "../stages/services.js";
import { lastPushed, subjectOf } from "./pushes.js";
import type { PullTarget } from "./target.js";
import { releaseWorktree } from "./worktree.js";

/** What `fix`, `address` and `rebase` all take. */
export interface PullOptions {
  /** `false` posts no report on the pull request. */
  comment?: boolean;
  knowledge?: KnowledgeOptions;
  /** The `checks` and `pass-env` of the base's config. */
  checks?: unknown;
  passEnv?: readonly string[];
  /** For footers. */
  credit?: Attribution;
  startedBy?: StartedBy;
}

/** What every stage works with, and none changes. */
export interface PullJob<Options extends PullOptions = PullOptions> extends PullTarget {
  command: string;
  options: Options;
  services: Services;
  run: Run;
}

export const BranchState = z.object({
  head: z.string().describe("Where this run last saw or left the pull request's branch. A push may replace only this"),
  basis: z.string().describe("What else the work depends on. A resumed run with another starts again"),
  workspace: Workspace.optional(),
});
export type BranchState = z.infer<typeof BranchState>;

export interface PullCommand<Options extends PullOptions, State, Name extends string, Result> {
  name: string;
  revision: number;
  pipeline(job: PullJob<Options>): Pipeline<State, Name> | Promise<Pipeline<State, Name>>;
  conclude(job: PullJob<Options>, state: State): Result;
  markdown(result: Result): string;
}

/** Drives a command's stages on a pull request. What stops them is thrown, and the next call goes on from there. */
export async function workOnPull<
  Options extends PullOptions,
  State extends BranchState,
  Name extends string,
  Result extends { outcome: string },
>(
  command: PullCommand<Options, State, Name, Result>,
  target: PullTarget,
  options: Options,
  services: Services,
): Promise<Result> {
  const { name, revision } = command;
  const reference = formatItem(target.pull);
  const subject = subjectOf(target.pull);
  const request = {
    pipeline: { name, revision },
    subject,
    title: `${name} ${reference}`,
    startedBy: options.startedBy,
  };
  await committer(target.source);
  return withRun(request, services, async (run) => {
    const job = { ...target, command: name, options, run, services: recordedIn(run, services) };
    const pipeline = await command.pipeline(job);
    const onResume: typeof pipeline.onResume = async (state, at) =>
      (await startAgain(job, pipeline, state)) ?? pipeline.onResume?.(state, at);
    const { state, next, error } = await drive({ ...pipeline, onResume }, run, services);
    if (error !== undefined) {
      run.append({ type: "ended", finished: false, outcome: "stopped", report: messageOf(error) });
      if (state.workspace) warn(job, `The work so far is kept in ${state.workspace.path}.`);
      throw error;
    }
    const result = command.conclude(job, state);
    run.append({ type: "ended", finished: next === null, outcome: result.outcome, report: command.markdown(result) });
    if (next === null) await releaseWorktree(job, state);
    return result;
  });
}

export function warn({ services }: Pick<PullJob, "services">, message: string): void {
  services.onEvent?.({ type: "warning", message });
}

/** A stopped run goes on only while it still describes the branch. */
async function startAgain<State extends BranchState, Name extends string>(
  job: PullJob,
  { first, initial }: Pipeline<State, Name>,
  state: State,
) {
  const isSameHead = [state.head, lastPushed(job.run)].includes(job.pull.head.sha);
  const isThere = !state.workspace || existsSync(state.workspace.path);
  if (isSameHead && isThere && state.basis === initial.basis) return undefined;
  warn(job, "The branch or the request has changed since this run stopped, so it starts again.");
  if (isThere) await releaseWorktree(job, state);
  forgetEdits(job.run);
  const cleared = Object.fromEntries(Object.keys(state).map((key) => [key, undefined]));
  return { next: first, update: { ...cleared, ...initial } };
}
