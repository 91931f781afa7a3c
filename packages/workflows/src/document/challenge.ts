import { sections } from "@planwerk/prompts";
import { type Challenge, challengeBlocker } from "../stages/challenge.js";
import { warnOf } from "../stages/survivable.js";
import type { Outcome } from "./result.js";
import type { Job } from "./write.js";

const ROUTES = {
  document: "record the plan again, with what you found. That cannot take back a change to a file that is no document.",
};

/** Tries until there is no blocker, a challenge upholds one, or the challenges are used up. */
export async function withChallenges(job: Job, attempt: (job: Job) => Promise<Outcome>): Promise<Outcome> {
  const { plan, site, services } = job;
  const goal = `To record this plan in the repository's documentation, not to build it.\n\n${plan.text}`;
  const challenges: Challenge[] = [];
  let outcome = await attempt(job);
  while (outcome.blocker) {
    const request = { claim: outcome.blocker, goal, routes: ROUTES, earlier: challenges };
    const verdict = await challengeBlocker(request, { cwd: outcome.workspace?.path ?? site.cwd }, services).catch(
      warnOf("The blocker was not challenged", services),
    );
    if (verdict) challenges.push(verdict);
    if (verdict?.outcome === "upheld") return { ...outcome, status: "BLOCKED", challenges };
    if (verdict?.outcome !== "overruled") break;
    outcome = await attempt({ ...job, advice: sections(verdict.claim.reason, verdict.reason, verdict.next_step) });
  }
  return { ...outcome, challenges };
}
