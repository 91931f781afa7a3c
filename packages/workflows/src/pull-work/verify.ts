import { type CheckFailure, type CheckPlan, type Verification, verifyChange } from "@planwerk/checks";
import { resetTo } from "@planwerk/git";
import { bullets } from "@planwerk/prompts";
import { checkProgress } from "../check/stages.js";
import type { Place } from "../stages/place.js";
import type { Surroundings } from "../stages/services.js";
import type { PullJob, PullOptions } from "./job.js";

/** Runs the local checks on the worktree's last commit, and compares their failures with `base`. */
export async function verifyCommit(
  { options, run, command, services }: PullJob,
  { repository }: Place,
  { base, plan }: { base: string; plan?: CheckPlan },
): Promise<Verification> {
  const verification = await verifyChange({
    ...repository.options,
    ...checkSettings(options, services),
    directory: repository.root,
    base,
    plan,
    source: `${command}/verify`,
    logDirectory: run.logDirectory,
  });
  // A check may rewrite files, and that is no part of anybody's work.
  await resetTo(repository, "HEAD", "hard");
  return verification;
}

/** For the checks and for their install. A model or a stranger wrote the code that both run. */
export function checkSettings(
  { checks, passEnv }: Pick<PullOptions, "checks" | "passEnv">,
  surroundings: Surroundings,
) {
  const { env, signal } = surroundings;
  return {
    env,
    signal,
    config: checks,
    credentials: "withhold",
    passEnv,
    onEvent: checkProgress(surroundings),
  } as const;
}

const MAX_LISTED = 20;

/** A sentence and a list, or nothing if there is no failure. */
export function describeFailures(lead: string, failures: readonly CheckFailure[]): string | undefined {
  const listed = failures.slice(0, MAX_LISTED).map(({ check, id, message }) => `${check}: ${id}: ${message}`);
  const rest = failures.length > MAX_LISTED && `and ${failures.length - MAX_LISTED} more`;
  return failures.length > 0 ? `${lead}\n${bullets([...listed, rest])}` : undefined;
}
