import type { GitHubClient } from "@planwerk/github";
import { compareReviews, type Finding } from "@planwerk/hygiene";
import { type FindingThread, isAnswered } from "./history.js";

interface Posted {
  /** The open threads before this run opened any, and after. Oldest first. */
  before: readonly FindingThread[];
  after: readonly FindingThread[];
  /** What this run opened threads for. */
  findings: readonly Finding[];
}

/**
 * Two runs that post at once can each open a thread for one finding, and GitHub has no conditional write. Whichever
 * run sees both deletes the later, so they agree on the one that stays. A thread that somebody has answered stays too.
 */
export async function deleteTwins(
  github: Pick<GitHubClient, "deleteThreadComment">,
  { before, after, findings }: Posted,
): Promise<void> {
  const oldest = new Map(after.toReversed().map((entry) => [entry.finding.fingerprint, entry]));
  const twins = new Set(after.filter((entry) => oldest.get(entry.finding.fingerprint) !== entry));

  const known = new Set(before.map(({ thread }) => thread.id));
  const ours = new Set(findings.map(({ fingerprint }) => fingerprint));
  const fresh = after.flatMap((entry, position) =>
    twins.has(entry) || known.has(entry.thread.id) ? [] : { ...entry.finding, entry, position },
  );
  const reworded = compareReviews(
    fresh.filter(({ fingerprint }) => !ours.has(fingerprint)),
    fresh.filter(({ fingerprint }) => ours.has(fingerprint)),
  );
  for (const { before: theirs, after: mine } of reworded.open) {
    twins.add((theirs.position > mine.position ? theirs : mine).entry);
  }

  for (const twin of twins) if (!isAnswered(twin)) await github.deleteThreadComment(twin.thread.comments[0].id);
}
