import { fix } from "../fix/fix.js";
import { stoppedAfterPush } from "../pull-work/pushes.js";
import { openPull } from "../pull-work/target.js";
import { rebase } from "../rebase/rebase.js";
import { obstacleIn } from "./gate.js";
import { DELIVERED, type Ending, failed, type Landing, type Proof } from "./landing.js";
import { foreignHead } from "./objection.js";

/** Gets CI green on a head that does not conflict. GitHub starts no CI for one that does. */
export async function prove(landing: Landing, { isBehind = false } = {}): Promise<Proof | Ending> {
  const { github, options, services, pull, concerns } = landing;
  const { knowledge, checks, passEnv, credit } = options.implement ?? {};
  const { intervalMs, graceMs, ciTimeoutMs, maxFixIterations: maxIterations } = options;
  const common = { knowledge, checks, passEnv, credit };
  const open = () => openPull(pull, { github }, services);
  const conflicts = async () => (await github.getMergeState(pull)).mergeable === "conflicting";

  if (isBehind || (await rebasesFirst(landing))) {
    const target = await open();
    const foreign = await foreignHead(landing, target.pull.head.sha);
    if (foreign) return foreign;
    const rebased = await rebase(target, { ...common, push: true, analysis: false }, services);
    if (rebased.outcome === "blocked" || rebased.outcome === "empty") return failed(rebased.summary);
    concerns.push(...rebased.concerns);
  }
  // Somebody who has just pushed is likely to be at work on the failure.
  const confirm = async () => !(await foreignHead(landing, (await github.getPull(pull)).head.sha));
  const watching = { intervalMs, graceMs, ciTimeoutMs, maxIterations, confirm };
  const fixed = await fix(await open(), { ...common, ...watching }, services);
  concerns.push(...fixed.concerns);
  if (fixed.outcome === "closed") {
    return (await github.getPull(pull)).state === "merged" ? DELIVERED : failed("Its pull request was closed.");
  }
  const isSilent = ["none", "skipped", "pending"].includes(fixed.outcome);
  if (isSilent && !isBehind && (await conflicts())) return prove(landing, { isBehind: true });
  const obstacle = (await foreignHead(landing, fixed.ci.sha)) ?? obstacleIn(fixed, concerns, options);
  return obstacle ?? { ci: fixed.ci, testedWith: landing.base.sha };
}

/** A command that was stopped after its push goes on first, since it still has the description and its report to write. */
async function rebasesFirst({ github, pull, services }: Landing): Promise<boolean> {
  const { headSha, mergeable } = await github.getMergeState(pull);
  if (await stoppedAfterPush("rebase", pull, headSha, services)) return true;
  return mergeable === "conflicting" && !(await stoppedAfterPush("fix", pull, headSha, services));
}
