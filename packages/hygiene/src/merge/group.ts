import { cosine, type Groupable, profilesOf } from "./similarity.js";

/** Groups the findings that report one defect. Every finding is in exactly one group; both keep the input's order. */
export function groupDuplicates<T extends Groupable>(findings: readonly T[]): T[][] {
  const profiles = profilesOf(findings);
  const groups = findings.map((_, index) => [index]);
  const pairs: [number, number, number][] = [];
  for (const [i, a] of findings.entries()) {
    for (const [j, b] of findings.slice(0, i).entries()) {
      const apart = Math.max((a.line ?? 0) - (b.line_end ?? b.line ?? 0), (b.line ?? 0) - (a.line_end ?? a.line ?? 0));
      if (a.pass === b.pass || a.file !== b.file || apart > 3) continue;
      const [left, right] = [profiles[i], profiles[j]];
      const score = left && right ? cosine(left, right) : 0;
      if (score > (apart > 0 ? 0.8 : 0.35)) pairs.push([score, i, j]);
    }
  }
  for (const [, i, j] of pairs.sort((a, b) => b[0] - a[0])) {
    const joined = [...(groups[i] ?? []), ...(groups[j] ?? [])].sort((a, b) => a - b);
    if (new Set(joined.map((index) => findings[index]?.pass)).size < joined.length) continue;
    for (const index of joined) groups[index] = joined;
  }
  return [...new Set(groups)].map((group) => group.map((index) => findings[index] as T));
}
