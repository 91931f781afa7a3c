import { groupBy } from "../collections.js";
import { compareText } from "../verdict.js";
import { candidatePairs } from "./candidates.js";
import { type Groupable, type Profile, profilesOf } from "./profile.js";
import { closenessOf, margin } from "./similarity.js";

/**
 * Groups the findings that report one defect. Every finding is in exactly one group, and groups and their members keep
 * the input's order. Which findings share a group does not depend on that order.
 */
export function groupDuplicates<T extends Groupable>(findings: readonly T[]): T[][] {
  const keyed = findings.map((finding) => ({ finding, key: keyOf(finding) }));
  // A pass that repeats itself word for word is compared once. Sorting makes ties fall the same way for any order.
  const distinct = new Map(
    keyed.toSorted((a, b) => compareText(a.key, b.key)).map(({ key, finding }) => [key, finding]),
  );
  const profiles = profilesOf([...distinct.values()]);
  const clusters = cluster(profiles);
  const clusterOfKey = new Map([...distinct.keys()].map((key, index) => [key, clusters[index]]));
  const groups = groupBy(keyed, ({ key }) => clusterOfKey.get(key));
  return [...groups.values()].map((group) => group.map(({ finding }) => finding));
}

function keyOf({ pass, file, line, line_end, title, problem }: Groupable): string {
  return [file ?? "", line ?? 0, line_end ?? line ?? 0, title, problem, pass].join("\0");
}

/** Joins the most alike pairs first. Returns each profile's cluster. */
function cluster<T extends Groupable>(profiles: Profile<T>[]): (Profile[] | undefined)[] {
  const pairs: { a: Profile; b: Profile; score: number }[] = [];
  for (const [a, b] of candidatePairs(profiles)) {
    const score = marginOf(a, b);
    if (score >= 0) pairs.push({ a, b, score });
  }
  const clusterOf = new Map<Profile, Profile[]>(profiles.map((profile) => [profile, [profile]]));
  for (const { a, b } of pairs.sort((x, y) => y.score - x.score)) {
    const [left = [], right = []] = [clusterOf.get(a), clusterOf.get(b)];
    if (!canJoin(left, right)) continue;
    const joined = [...left, ...right];
    for (const member of joined) clusterOf.set(member, joined);
  }
  return profiles.map((profile) => clusterOf.get(profile));
}

/** A pass reports a defect once, and one good pair must not chain together clusters that are unlike on the whole. */
function canJoin(left: Profile[], right: Profile[]): boolean {
  if (left.some((a) => right.some((b) => a.finding.pass === b.finding.pass))) return false;
  const margins = left.flatMap((a) => right.map((b) => marginOf(a, b)));
  return margins.reduce((sum, value) => sum + value) >= 0;
}

function marginOf(a: Profile, b: Profile): number {
  return margin(a, b, closenessOf(a.finding, b.finding));
}
