import { isCounted } from "@planwerk/hygiene";
import { codeSpan, containLine } from "@planwerk/hygiene/report";
import type { Review } from "../result.js";

/** One sentence on what a review of a pull request read, and how its findings stand to the earlier ones. */
export function followUpNote({ follow_up, findings, change }: Review): string | undefined {
  if (!follow_up) return undefined;
  const { since, whole_because, carried, fixed } = follow_up;
  const head = change.head.slice(0, 7);
  if (!since && !whole_because && carried.length + fixed.length === 0) return `Reviewed ${head}.`;

  const counted = findings.filter(isCounted);
  const open = counted.filter(({ fingerprint = "" }) => carried.includes(fingerprint)).length;
  const tally = `Findings: ${counted.length - open} new, ${open} still open, ${fixed.length} fixed.`;
  if (since === change.head) return `Nothing changed since ${head} was reviewed. ${tally}`;
  if (since) return `Reviewed what changed from ${since.slice(0, 7)} to ${head}. ${tally}`;
  return `Reviewed the whole change at ${head}${whole_because ? `, because ${whole_because}` : ""}. ${tally}`;
}

export function followUpSection(review: Review): string {
  const note = followUpNote(review);
  const fixed = (review.follow_up?.fixed ?? []).map(
    ({ title, file, reason }) =>
      `- Fixed: ${containLine(title)}${file && ` (${codeSpan(file)})`}. ${containLine(reason)}`,
  );
  return note ? [`## This Review`, note, fixed.join("\n")].filter(Boolean).join("\n\n") : "";
}
