import { redact } from "@planwerk/core";
import { changedPaths, diffBetween, fetchRefs, findCommit } from "@planwerk/git";
import { checkQuotes, type DiffFile, type Finding, isUngrounded, lineAfter, parseDiff } from "@planwerk/hygiene";
import { type Change, sideReader } from "../../stages/change.js";
import { realName } from "../../stages/secret-names.js";
import type { EarlierFinding, ReviewHistory } from "./history.js";

/** An earlier finding, moved to where its code is now. */
export interface CarriedFinding extends EarlierFinding {
  /** Whether the quoted code still stands in the pull request. */
  isIntact: boolean;
}

export interface Carried {
  findings: CarriedFinding[];
  /** The files that changed since the last complete review. Undefined when that cannot be known. */
  touched: Set<string> | undefined;
}

/** Follows the earlier findings through renames and moved lines to the present head. */
export async function carryFindings(change: Change, diff: DiffFile[], history: ReviewHistory): Promise<Carried> {
  if (history.findings.length === 0) return { findings: [], touched: new Set() };
  const { repository, head } = change;
  const changesSince = async (commit: string | undefined) =>
    commit && (await obtain(change, commit, history.remote)) ? changedPaths(repository, commit, head) : undefined;

  const seenAt = history.last?.commit_sha;
  const sinceSeen = await changesSince(seenAt);
  const checkpoint = history.checkpoint?.head ?? seenAt;
  const sinceCheckpoint = checkpoint === seenAt ? sinceSeen : await changesSince(checkpoint);

  const stored = history.findings.map(({ finding }) => ({ ...finding, file: realName(finding.file, diff) }));
  const files = new Set(stored.map(({ file }) => file));
  const moved = sinceSeen?.filter(({ oldPath }) => files.has(oldPath));
  const moves = seenAt && moved ? parseDiff(await diffBetween(repository, seenAt, head, moved)) : [];
  const followed = stored.map((finding) => follow(finding, moves));
  const located = await checkQuotes(followed, { diff, readFile: sideReader(change) });

  const findings = history.findings.map((earlier, index): CarriedFinding => {
    const [before, now] = [followed[index] as Finding, located[index] as Finding];
    // A faulty line that the base also had is found on the base's side once a fix has deleted it.
    const isIntact = !isUngrounded(now) && now.side === before.side;
    const finding = isIntact ? { ...now, reported_at: before.reported_at } : { ...before, suggestion: undefined };
    return { ...earlier, finding, isIntact };
  });
  const changed = sinceSeen && sinceCheckpoint && [...sinceSeen, ...sinceCheckpoint];
  // A model's evidence gives a name as the prompt showed it.
  const names = changed?.flatMap(({ path, oldPath }) => [path, oldPath]).flatMap((name) => [name, redact(name)]);
  return { findings, touched: names && new Set(names) };
}

/** GitHub keeps the commits that a force-push replaced, for a while. */
async function obtain({ repository }: Change, commit: string, remote: string): Promise<boolean> {
  if (await findCommit(repository, commit)) return true;
  return fetchRefs(repository, [commit], { remote }).then(
    () => true,
    (error) => {
      if (error.code !== "git.fetch-failed") throw error;
      return false;
    },
  );
}

function follow(finding: Finding, moves: readonly DiffFile[]): Finding {
  const file = moves.find(({ oldPath }) => oldPath === finding.file);
  if (!file || file.status === "deleted") return finding;
  const shift = (line?: number) => (line && finding.side !== "base" ? Math.max(1, lineAfter(file, line)) : line);
  return { ...finding, file: file.path, line: shift(finding.line), line_end: shift(finding.line_end) };
}
