import type { PassRecord } from "@planwerk/hygiene";
import { type CoverageEntry, coverageMapPass } from "@planwerk/prompts";
import { type Change, sideReader } from "../stages/change.js";
import { fanOut } from "../stages/fan-out.js";
import type { FinderPlan } from "../stages/finder-plan.js";
import type { Site } from "../stages/run-pass.js";
import type { Services } from "../stages/services.js";

/** Rates the tests of each changed function. A rating that rests on a test which does not exist becomes a gap. */
export async function mapCoverage(
  change: Change,
  plan: FinderPlan,
  site: Site,
  services: Services,
): Promise<{ entries: CoverageEntry[]; passes: PassRecord[] }> {
  const batches = plan.batches.map((batch) => ({ ...batch, passes: [coverageMapPass] }));
  const { replies, passes } = await fanOut(batches, site, services);
  const read = sideReader(change);
  const claimed = (replies.get(coverageMapPass.name) ?? []).flatMap(({ entries }) => entries);
  const entries = await Promise.all(
    claimed.map(async (entry) => checked(entry, await read(entry.test_file?.replace(/^\.\//, "") ?? "", "head"))),
  );
  return { entries, passes };
}

function checked(entry: CoverageEntry, testText: string | undefined): CoverageEntry {
  const { test_file, test_func = "", ...untested } = entry;
  // A nested test is named by its path, as in `Suite > case` or `TestSum/empty`, and written one level at a time.
  const exists = test_func.split(/ > |::|\//).some((name) => testText?.includes(name.trim()));
  if (entry.rating === "GAP" || exists) return entry;
  const note = `the test that was named for it does not exist (${[test_file, test_func].filter(Boolean).join(": ")})`;
  return { ...untested, rating: "GAP", uncovered_paths: [note, ...(entry.uncovered_paths ?? [])] };
}
