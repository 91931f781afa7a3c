import { compareReviews, type Finding, GROUPING_PASS, type PassRecord } from "@planwerk/hygiene";
import { groupingPass } from "@planwerk/prompts";
import { runPasses, throwIfFatal } from "../../stages/run-pass.js";
import type { Services } from "../../stages/services.js";
import type { CarriedFinding } from "./carried.js";

export interface Repeats {
  /** For an earlier finding, this review's report of the same defect. */
  repeats: Map<CarriedFinding, Finding>;
  passes: PassRecord[];
}

/** Hygiene recognises most rewordings. Where it sees two defects on the same lines, a small model is asked. */
export async function findRepeats(
  earlier: readonly CarriedFinding[],
  found: readonly Finding[],
  cwd: string,
  services: Services,
): Promise<Repeats> {
  const comparison = compareReviews(
    earlier.map((entry) => ({ ...entry.finding, entry })),
    found,
  );
  const repeats = new Map(comparison.open.map(({ before, after }) => [before.entry, after]));
  const old = comparison.gone.filter((one) => comparison.new.some((other) => shareLines(one, other)));
  const recent = comparison.new.filter((one) => old.some((other) => shareLines(one, other)));
  if (old.length === 0) return { repeats, passes: [] };

  const outcomes = await runPasses([groupingPass], { findings: [...old, ...recent] }, { cwd, tree: "none" }, services);
  throwIfFatal(outcomes);
  const [outcome] = outcomes;
  if (outcome?.status !== "done") {
    return { repeats, passes: [{ name: GROUPING_PASS, status: "failed", reason: outcome?.error.message }] };
  }
  const unpaired = new Set(recent);
  for (const group of outcome.reply.groups) {
    for (const before of group.flatMap((index) => old[index] ?? [])) {
      const candidates = group.flatMap((index) => recent[index - old.length] ?? []);
      const after = candidates.find((one) => unpaired.has(one) && shareLines(before, one));
      if (after && !repeats.has(before.entry) && unpaired.delete(after)) repeats.set(before.entry, after);
    }
  }
  return { repeats, passes: [{ name: GROUPING_PASS, status: "done" }] };
}

function shareLines(a: Finding, b: Finding): boolean {
  if (a.tool || b.tool || a.file !== b.file || a.side !== b.side) return false;
  return (a.line ?? 0) <= (b.line_end ?? b.line ?? 0) && (b.line ?? 0) <= (a.line_end ?? a.line ?? 0);
}
