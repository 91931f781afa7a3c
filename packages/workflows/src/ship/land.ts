import { setTimeout } from "node:timers/promises";
import { fix } from "../fix/fix.js";
import { stoppedAfterPush } from "../pull-work/job.js";
import { postedConcerns, postOnPull } from "../pull-work/publish.js";
import { openPull } from "../pull-work/target.js";
import { rebase } from "../rebase/rebase.js";
import { BOUNDS } from "../stages/bounds.js";
import { type Concern, concernsPart } from "../stages/concerns.js";
import type { Ending, Shipment } from "./deliver.js";
import { heldForPerson, obstacleIn } from "./gate.js";
import { type Candidate, objectionTo } from "./objection.js";

/** A pull request on its way in, with every concern that any step has raised. */
interface Landing extends Shipment, Candidate {
  concerns: Concern[];
}

/** The commit that may be merged. */
type Proof = { sha: string };

/** Takes an implemented pull request through CI to its merge. */
export async function land(shipment: Shipment, candidate: Candidate, concerns: readonly Concern[]): Promise<Ending> {
  const { github, options, inTurn } = shipment;
  const { pull } = candidate;
  const landing = { ...shipment, ...candidate, concerns: [...concerns, ...(await postedConcerns(github, pull))] };
  const objection = heldForPerson(landing.concerns) ?? (await objectionTo(github, candidate));
  if (objection) return objection;
  await recordJobs(landing);
  await github.markReady(pull);

  const proof = await prove(landing);
  if ("state" in proof) return proof;
  if (options.merge === false) return { state: "green", reason: "Merging is turned off." };
  const ending = await inTurn(() => merge(landing, proof));
  return ending === "enqueued" ? awaitQueue(landing) : ending;
}

/** Once a fix has moved the branch, another machine no longer takes these from the implementation report. */
async function recordJobs({ github, pull, options, services, concerns: all }: Landing): Promise<void> {
  const concerns = [...new Map(all.flatMap((one) => (one.job ? [[one.message, one] as const] : []))).values()];
  if (concerns.length === 0) return;
  await postOnPull(
    { github, pull, services, options: { credit: options.implement?.credit } },
    { kind: "ship-proof", phrase: "Ship progress reported by", body: concernsPart(concerns), model: null, concerns },
  );
}

/** Gets CI green on a head that does not conflict. GitHub starts no CI for one that does. */
async function prove(landing: Landing, { isBehind = false } = {}): Promise<Proof | Ending> {
  const { github, options, services, pull, concerns } = landing;
  const { knowledge, checks, passEnv, credit } = options.implement ?? {};
  const { intervalMs, graceMs, ciTimeoutMs, maxFixIterations: maxIterations } = options;
  const common = { knowledge, checks, passEnv, credit };
  const open = () => openPull(pull, { github }, services);
  const conflicts = async () => (await github.getMergeState(pull)).mergeable === "conflicting";

  if (isBehind || (await rebasesFirst(landing))) {
    const rebased = await rebase(await open(), { ...common, push: true, analysis: false }, services);
    if (rebased.outcome === "blocked" || rebased.outcome === "empty")
      return { state: "failed", reason: rebased.summary };
    concerns.push(...rebased.concerns);
  }
  const fixed = await fix(await open(), { ...common, intervalMs, graceMs, ciTimeoutMs, maxIterations }, services);
  concerns.push(...fixed.concerns);
  if (fixed.outcome === "closed") {
    const isMerged = (await github.getPull(pull)).state === "merged";
    return isMerged ? { state: "delivered", reason: "" } : { state: "failed", reason: "Its pull request was closed." };
  }
  const isSilent = ["none", "skipped", "pending"].includes(fixed.outcome);
  if (isSilent && !isBehind && (await conflicts())) return prove(landing, { isBehind: true });
  return obstacleIn(fixed, concerns, options) ?? { sha: fixed.ci.sha };
}

/** A command that was stopped after its push goes on first, since it still has the description and its report to write. */
async function rebasesFirst({ github, pull, services }: Landing): Promise<boolean> {
  const { headSha, mergeable } = await github.getMergeState(pull);
  if (await stoppedAfterPush("rebase", pull, headSha, services)) return true;
  return mergeable === "conflicting" && !(await stoppedAfterPush("fix", pull, headSha, services));
}

/** A branch keeps its turn while it is rebased and checked again, so no other merge of this run can undo that work. */
async function merge(landing: Landing, first: Proof): Promise<Ending | "enqueued"> {
  const { github, services, pull, method, mergeTries } = landing;
  let proof: Proof | Ending = first;
  for (let attempt = 1; !("state" in proof); attempt++) {
    services.signal?.throwIfAborted();
    const objection = await objectionTo(github, landing);
    if (objection) return objection;
    const result = await github.mergePull(pull, { sha: proof.sha, method });
    if (result.outcome === "merged") return { state: "delivered", reason: "" };
    if (result.outcome === "enqueued") return "enqueued";
    // GitHub refuses a merge that meets another on the same base.
    const isRace = result.outcome === "refused" && /base branch was modified/i.test(result.reason);
    if (result.outcome === "refused" && !isRace) return { state: "held", reason: result.reason };
    if (attempt === mergeTries)
      return { state: "failed", reason: `It or its base moved before each of ${attempt} merges.` };
    if (!isRace) proof = await prove(landing, { isBehind: result.outcome !== "head-moved" });
  }
  return proof;
}

async function awaitQueue({ github, options, services, pull }: Landing): Promise<Ending> {
  const { intervalMs = BOUNDS.ciIntervalMs, ciTimeoutMs = BOUNDS.ciTimeoutMs } = options;
  services.onEvent?.({ type: "step", message: "Waiting for the merge queue" });
  for (const deadline = Date.now() + ciTimeoutMs; Date.now() < deadline; ) {
    await setTimeout(Math.min(intervalMs, ciTimeoutMs), undefined, { signal: services.signal });
    const { state, isQueued } = await github.getMergeState(pull, { waitMs: 0 });
    if (state === "merged") return { state: "delivered", reason: "" };
    if (!isQueued) return { state: "failed", reason: "The merge queue threw it out." };
  }
  return { state: "held", reason: "It is still in the merge queue." };
}
