import { setTimeout } from "node:timers/promises";
import type { Check, GitHubClient, ItemRef, PullRequest } from "@planwerk/github";
import { BOUNDS } from "./bounds.js";
import { type CiReading, type CiState, describeResults, listResults, stateOf, unreported } from "./ci.js";
import type { Surroundings } from "./services.js";
import { orWarn } from "./survivable.js";

export interface WatchOptions {
  /** Between two looks. Defaults to a minute. */
  intervalMs?: number;
  /** How long checks may take to show up, or to be approved. Defaults to three minutes. */
  graceMs?: number;
  /** How long they may take to finish. Defaults to two hours. */
  ciTimeoutMs?: number;
}

/** Green counts only when a second look this much later finds the same checks. */
const CONFIRMATION_MS = 15_000;

/**
 * Waits until CI has had its say on a pull request's head, whichever commit that is by then. A cancelled run is started
 * again, once. `replaced` is a head that GitHub may still show for a moment after a push.
 */
export async function watchCi(
  github: GitHubClient,
  reference: ItemRef,
  options: WatchOptions & { replaced?: string },
  surroundings: Surroundings,
): Promise<{ pull: PullRequest; ci: CiReading }> {
  const { intervalMs = BOUNDS.ciIntervalMs, graceMs = BOUNDS.ciGraceMs, ciTimeoutMs = BOUNDS.ciTimeoutMs } = options;
  const started = Date.now();
  let pull = await github.getPull(reference);
  const required = await github.listRequiredChecks(pull, pull.base.ref);
  const usual = (await github.listChecks(pull, pull.base.sha)).map(({ name }) => name);
  const restarted = new Set<number>();
  const seen = { head: "", headSince: started, results: "", resultsSince: started };

  for (; ; pull = await github.getPull(reference)) {
    const isStale = pull.head.sha === options.replaced && Date.now() - started < graceMs;
    const checks = isStale ? [] : await listResults(github, pull, pull.head.sha);
    const state = stateOf(checks, unreported(checks, required));
    const now = Date.now();
    const results = JSON.stringify([pull.head.sha, ...checks.map(({ name, state }) => name + state).sort()]);
    if (pull.head.sha !== seen.head) Object.assign(seen, { head: pull.head.sha, headSince: now });
    if (results !== seen.results) {
      Object.assign(seen, { results, resultsSince: now });
      surroundings.onEvent?.({ type: "step", message: `CI on ${pull.head.sha.slice(0, 12)}: ${tally(checks)}` });
    }

    const isRestarted =
      state === "cancelled" && (await restartCancelled(github, pull, checks, restarted, surroundings));
    const quiet = seen.resultsSince + graceMs;
    const confirmed = seen.resultsSince + Math.min(intervalMs, graceMs, CONFIRMATION_MS);
    const settlesAt: Record<CiState, number> = {
      red: now,
      // A check that the base had may be yet to register, or may never run for a pull request.
      green: Math.max(confirmed, unreported(checks, usual).length > 0 ? seen.headSince + graceMs : 0),
      pending: checks.some((check) => check.state === "pending") ? Infinity : quiet,
      cancelled: isRestarted ? now + intervalMs : quiet,
      waiting: quiet,
      skipped: quiet,
      none: quiet,
    };
    const isSettled = now >= settlesAt[state] && !isStale;
    if (isSettled || pull.state !== "open" || now - started >= ciTimeoutMs) {
      const ci = await describeResults(github, pull, checks, required);
      // Each of these can lead to a merge, and a check that is yet to register would change it.
      const isEarly = !isSettled && ["green", "skipped", "none"].includes(state);
      return { pull, ci: isEarly ? { ...ci, state: "pending" } : ci };
    }
    const pause = isStale ? Math.min(intervalMs, 2000) : Math.min(intervalMs, settlesAt[state] - now);
    await setTimeout(pause, undefined, { signal: surroundings.signal });
  }
}

async function restartCancelled(
  github: GitHubClient,
  pull: PullRequest,
  checks: readonly Check[],
  restarted: Set<number>,
  surroundings: Surroundings,
): Promise<boolean> {
  const before = restarted.size;
  for (const { state, job } of checks) {
    if (state !== "cancelled" || !job || restarted.has(job.runId)) continue;
    restarted.add(job.runId);
    await orWarn(surroundings, "A cancelled run was not started again", github.rerunFailedJobs(pull, job.runId));
  }
  return restarted.size > before;
}

function tally(checks: readonly Check[]): string {
  const states = [...new Set(checks.map(({ state }) => state))].sort();
  const counts = states.map((state) => `${checks.filter((check) => check.state === state).length} ${state}`);
  return counts.join(", ") || "no check has reported";
}
