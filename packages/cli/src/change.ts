import { type PlanwerkError, usageError } from "@planwerk/core";
import { findCommit, findRepository } from "@planwerk/git";
import type { GitHubClient } from "@planwerk/github";
import { type Change, openLocalChange, openPullChange } from "@planwerk/workflows/stages";
import { baseConfig, configIn } from "./config/load.js";
import type { Config } from "./config/schema.js";
import { namedPull } from "./github.js";
import type { Invocation } from "./invocation.js";
import { runnerFor, surroundings } from "./services.js";

export interface ChangeFlags {
  base?: string;
  staged?: boolean;
  local?: boolean;
}

export interface OpenChange {
  change: Change;
  /** The user's own file for their own work, and the base's for a pull request. */
  config: Config;
  /** Present for a pull request. */
  github?: GitHubClient;
}

/** Runs `work` on the pull request that is named, or else on the work in this checkout. */
export async function withChange<T>(
  invocation: Invocation<ChangeFlags>,
  { pull, needsModel }: { pull?: string; needsModel: boolean },
  work: (opened: OpenChange) => Promise<T>,
): Promise<T> {
  const { change, github } =
    pull === undefined && !invocation.flags.local
      ? { change: await openLocalChange(invocation.cwd, invocation.flags, surroundings(invocation)), github: undefined }
      : await openPull(invocation, pull, needsModel);
  try {
    const config = await (github ? baseConfig(change.rules) : configIn(change.repository.root));
    return await work({ change, config, github });
  } finally {
    await change.dispose();
  }
}

async function openPull(
  invocation: Invocation<ChangeFlags>,
  text: string | undefined,
  needsModel: boolean,
): Promise<Omit<OpenChange, "config">> {
  if (invocation.flags.staged || invocation.flags.base) {
    const message = "--base and --staged are for the work in a checkout. A pull request has its own base.";
    throw usageError("cli.conflicting-flags", message, "Leave out the flag, or the pull request.");
  }
  const { reference, ...options } = await namedPull(invocation, text).catch(async (error) => {
    throw (text && error.code === "github.bad-reference" && (await asBranch(invocation, text))) || error;
  });
  if (needsModel) await runnerFor(invocation).preflight();
  return { github: options.github, change: await openPullChange(reference, options, surroundings(invocation)) };
}

/** A better error for a branch or a commit that stands where a pull request belongs. */
async function asBranch({ cwd, env, signal }: Invocation, text: string): Promise<PlanwerkError | undefined> {
  const clone = await findRepository(cwd, { env, signal });
  if (!clone || !(await findCommit(clone, text))) return undefined;
  const hint = `To review your work against it, write \`--base ${text}\`. To review it, check it out first.`;
  return usageError("cli.branch-as-pull", `${JSON.stringify(text)} is not a pull request.`, hint);
}
