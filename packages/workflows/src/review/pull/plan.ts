import { isCounted } from "@planwerk/hygiene";
import type { EarlierReviews } from "@planwerk/prompts";
import type { Change } from "../../stages/change.js";
import type { ChangeContent } from "../../stages/read-change.js";
import type { ReviewOptions } from "../plan.js";
import { type Carried, carryFindings } from "./carried.js";
import type { ReviewHistory } from "./history.js";
import { checkpointOf, chooseScope, type Scope } from "./scope.js";
import type { Checkpoint } from "./stored.js";

/** What a pull request's earlier reviews mean for this one. Making it calls no model. */
export interface FollowUpPlan extends Scope, Carried {
  history: ReviewHistory;
  whole: ChangeContent;
  earlier: EarlierReviews;
  /** What this review becomes if it is complete. */
  checkpoint: Checkpoint;
  /** The findings of unfinished reviews of this very commit. */
  provisional: string[];
}

export async function planFollowUp(
  change: Change,
  whole: ChangeContent,
  history: ReviewHistory,
  options: ReviewOptions,
): Promise<FollowUpPlan> {
  const scope = await chooseScope(change, whole, history, options);
  const carried = await carryFindings(change, whole.diff, history);

  // A rerun has to send the prompts of the unfinished run, or the cache would not hold its finished passes.
  const provisional = history.last?.commit_sha === change.head ? history.last.provisional : [];
  const known = carried.findings
    .map(({ finding }) => finding)
    .filter(({ fingerprint = "" }) => !provisional.includes(fingerprint))
    .sort((a, b) => (a.fingerprint ?? "").localeCompare(b.fingerprint ?? "", "en"));
  const earlier = {
    since: scope.since,
    open: known.filter(isCounted),
    dismissed: known.filter(({ dismissed }) => dismissed),
  };
  return {
    ...scope,
    ...carried,
    history,
    whole,
    earlier,
    provisional,
    checkpoint: checkpointOf(change, options),
  };
}
