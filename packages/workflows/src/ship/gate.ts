import type { FixOutcome, FixResult } from "../fix/result.js";
import type { CiReading } from "../stages/ci.js";
import { checkLabel } from "../stages/ci-failures.js";
import type { Concern } from "../stages/concerns.js";
import { type Ending, failed, held } from "./landing.js";
import type { ShipOptions } from "./result.js";

const FAILED: readonly FixOutcome[] = ["red", "unchanged", "refused", "blocked"];
const WITHOUT_CI: readonly FixOutcome[] = ["none", "skipped", "waiting"];

/** Why the head that `fix` last saw may not be merged, if it may not. */
export function obstacleIn(
  { outcome, summary, next_step, ci }: FixResult,
  concerns: readonly Concern[],
  { mergeWithoutCi }: Pick<ShipOptions, "mergeWithoutCi">,
): Ending | undefined {
  if (FAILED.includes(outcome)) return failed(summary);
  const isWaived = mergeWithoutCi && WITHOUT_CI.includes(outcome);
  if (outcome !== "green" && !isWaived) {
    const offer = WITHOUT_CI.includes(outcome) ? " --merge-without-ci merges it as it is." : "";
    return held(`${summary} ${next_step}${offer}`);
  }
  const unproven = concerns.filter(
    ({ needs, job }) => needs === "ci" && !(job ? hasPassed(ci, job) : outcome === "green"),
  );
  return heldForPerson(concerns) ?? heldFor("CI did not give the proof that is missing:", unproven);
}

export function heldForPerson(concerns: readonly Concern[]): Ending | undefined {
  return heldFor(
    "A person has to settle this:",
    concerns.filter(({ needs }) => needs === "person"),
  );
}

function heldFor(lead: string, concerns: readonly Concern[]): Ending | undefined {
  const messages = new Set(concerns.map(({ message }) => message));
  return messages.size > 0 ? held([lead, ...messages].join(" ")) : undefined;
}

/** The job ran, and passed in each leg of its matrix. A skipped job proves nothing. */
function hasPassed({ checks }: CiReading, job: string): boolean {
  const wanted = job.trim().toLowerCase();
  const isJob = (name: string): boolean =>
    name === wanted || name.startsWith(`${wanted} (`) || name.startsWith(`${wanted} / `);
  const legs = checks.filter((check) => isJob(check.name.toLowerCase()) || isJob(checkLabel(check).toLowerCase()));
  return legs.length > 0 && legs.every(({ state }) => state === "success");
}
