import { treeContains } from "@planwerk/git";
import { checkClaims, type Evidence, isCounted, type PassRecord } from "@planwerk/hygiene";
import { recheckPass } from "@planwerk/prompts";
import { BOUNDS } from "../../stages/bounds.js";
import { type Change, sideReader } from "../../stages/change.js";
import { runPass, type Site } from "../../stages/run-pass.js";
import type { Services } from "../../stages/services.js";
import type { CarriedFinding } from "./carried.js";
import type { FollowUpPlan } from "./plan.js";

export interface Rechecked {
  /** Why each of these defects is gone. */
  gone: Map<CarriedFinding, string>;
  passes: PassRecord[];
}

/** Finds out which open findings are fixed. Silence is no fix, and nor is a quote that merely changed. */
export async function recheck(
  change: Change,
  plan: FollowUpPlan,
  model: { site: Site; services: Services; full?: boolean },
): Promise<Rechecked> {
  const { repository, head } = change;
  const readFile = sideReader(change);
  const isTouched = (path: string) => !plan.touched || (path === "" ? plan.touched.size > 0 : plan.touched.has(path));
  // Nobody can dismiss a finding that has no thread, so a full review may overrule it.
  const needsNoChange = ({ isUndated, thread }: CarriedFinding) => isUndated || (model.full && !thread);

  const asked = plan.findings.filter(
    (entry) => isCounted(entry.finding) && entry.finding.tool !== "planwerk" && (isTouched("") || needsNoChange(entry)),
  );
  if (asked.length === 0) return { gone: new Map(), passes: [] };

  const { findings, failure } = await checkClaims(
    asked.map(({ finding }) => finding),
    {
      diff: plan.whole.diff,
      readFile,
      root: repository.root,
      signal: repository.options.signal,
      willApply: true,
      containsText: (text) => treeContains(repository, head, text),
      claimsPerCall: BOUNDS.claimsPerSession,
      async verifyClaims(claims) {
        const input = { claims, since: plan.touched && plan.history.last?.commit_sha };
        return (await runPass(recheckPass, input, model.site, model.services)).reply.verdicts;
      },
    },
  );

  const gone = new Map<CarriedFinding, string>();
  for (const [index, entry] of asked.entries()) {
    const { claim_check, counter_evidence = [], verification_note = "" } = findings[index] ?? entry.finding;
    const { file, side, code_snippet = "" } = entry.finding;
    // With the faulty lines as they were, only other code that has changed can be the fix.
    const showsFix = ({ file, quote }: Evidence) =>
      (isTouched(file) || needsNoChange(entry)) && !(quote && code_snippet.includes(quote.trim()));
    const hasChanged = !entry.isIntact && (isTouched(file) || needsNoChange(entry));
    if (claim_check === "refuted" && (hasChanged || counter_evidence.some(showsFix))) {
      gone.set(entry, verification_note);
    } else if (hasChanged && claim_check !== "confirmed" && failure === undefined && side !== "base") {
      if ((await readFile(file, "head")) === undefined) gone.set(entry, "The file was deleted.");
    }
  }
  const outcome = failure === undefined ? { status: "done" as const } : { status: "failed" as const, reason: failure };
  return { gone, passes: [{ name: recheckPass.name, ...outcome }] };
}
