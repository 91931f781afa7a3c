import { redact } from "@planwerk/core";
import {
  type FileRecord,
  type Finding,
  identifyFindings,
  isCounted,
  meetsSeverity,
  verdictOf,
} from "@planwerk/hygiene";
import type { Examination } from "../../stages/examine.js";
import type { ChangeContent } from "../../stages/read-change.js";
import type { Services } from "../../stages/services.js";
import type { CarriedFinding } from "./carried.js";
import type { FollowUpPlan } from "./plan.js";
import type { Rechecked } from "./recheck.js";
import { findRepeats } from "./repeats.js";
import type { FixedFinding, FollowUp } from "./stored.js";

/** Joins what this review found to what earlier ones left open, so the counts and the verdict cover the whole change. */
export async function continueReview(
  examined: Examination,
  plan: FollowUpPlan,
  rechecked: Rechecked,
  { cwd, services }: { cwd: string; services: Services },
): Promise<Examination & { follow_up: FollowUp }> {
  const { history, since } = plan;
  const found = withRelatedTitles(examined.findings);
  const { repeats, passes: grouping } = await findRepeats(plan.findings, found, cwd, services);

  const carried: Finding[] = [];
  const fixed: FixedFinding[] = [...history.fixed];
  for (const entry of plan.findings) {
    const repeat = repeats.get(entry);
    const reason = repeat && isCounted(repeat) ? undefined : whyGone(entry, examined, rechecked);
    const { title, file, severity } = entry.finding;
    if (reason)
      fixed.push({
        title,
        file: redact(file),
        severity,
        reason,
        commit: plan.checkpoint.head,
        thread: entry.thread?.id,
      });
    else if (repeat) carried.push(joined(entry, repeat));
    else if (isCounted(entry.finding) || isCurrent(entry, plan)) carried.push(entry.finding);
  }

  const repeated = new Set(repeats.values());
  const findings = numbered(
    withRelatedTitles(carried),
    found.filter((finding) => !repeated.has(finding)),
  );
  const passes = [...examined.passes, ...rechecked.passes, ...grouping];
  const files = since ? withEarlierFiles(examined.files, plan.whole, since) : examined.files;
  const verdict = verdictOf({ findings, passes, files });
  const isComplete = verdict !== "INCOMPLETE";
  const known = new Set(carried.map(({ fingerprint }) => fingerprint));
  const fingerprints = findings.flatMap(({ fingerprint }) => fingerprint ?? []);
  const lastIfIdle = since && plan.sent.diff.length === 0 ? history.last : undefined;
  return {
    ...examined,
    ...{ findings, passes, files, verdict },
    summary: lastIfIdle?.summary ?? examined.summary,
    models: lastIfIdle?.models ?? examined.models,
    follow_up: {
      since,
      whole_because: plan.wholeBecause,
      carried: fingerprints.filter((fingerprint) => known.has(fingerprint)),
      fixed,
      checkpoint: isComplete ? plan.checkpoint : history.checkpoint,
      provisional: isComplete ? [] : fingerprints.filter((one) => !known.has(one) || plan.provisional.includes(one)),
    },
  };
}

function whyGone(entry: CarriedFinding, { passes }: Examination, { gone }: Rechecked): string | undefined {
  const { tool, confirmed_by = [] } = entry.finding;
  // Unlike a model, a program that runs again reports again whatever is still there.
  const hasRun =
    tool === "planwerk" || passes.some(({ name, status }) => status === "done" && confirmed_by.includes(name));
  return tool && hasRun && isCounted(entry.finding) ? `${tool} no longer reports it.` : gone.get(entry);
}

/** A finding that does not count is never rechecked. It is listed for as long as its code stands. */
function isCurrent({ finding, isIntact, isUndated }: CarriedFinding, { touched }: FollowUpPlan): boolean {
  return isIntact || (!isUndated && touched?.has(finding.file) === false);
}

/** The earlier wording stays, so the summary and the thread agree, unless the repeat knows more. */
function joined({ finding, isIntact }: CarriedFinding, repeat: Finding): Finding {
  const isWorse = isCounted(repeat) && !meetsSeverity([{ ...finding, dismissed: undefined }], repeat.severity);
  if (!isWorse && (isIntact || !isCounted(repeat))) return finding;
  const severity = isWorse ? repeat.severity : finding.severity;
  return { ...repeat, severity, fingerprint: finding.fingerprint, dismissed: finding.dismissed };
}

/** Ids are given anew in each review, so links between findings travel as titles. */
function withRelatedTitles(findings: readonly Finding[]): Finding[] {
  const titles = new Map(findings.map(({ id, title }) => [id, title]));
  return findings.map((finding) => ({ ...finding, related_to: finding.related_to?.map((id) => titles.get(id) ?? id) }));
}

/** A carried finding keeps its first fingerprint, which ties it to its thread. A new one gets one that is free. */
function numbered(carried: readonly Finding[], fresh: readonly Finding[]): Finding[] {
  const taken = new Set(carried.map(({ fingerprint }) => fingerprint));
  const free = (wanted = ""): string => {
    let fingerprint = wanted;
    for (let count = 2; taken.has(fingerprint); count++) fingerprint = `${wanted.replace(/-\d+$/, "")}-${count}`;
    taken.add(fingerprint);
    return fingerprint;
  };
  const all = [...carried, ...fresh.map((finding) => ({ ...finding, fingerprint: free(finding.fingerprint) }))];
  return identifyFindings(all, { keepFingerprints: true });
}

/** The whole change's files: those that this review did not read were read by an earlier one. */
function withEarlierFiles(records: readonly FileRecord[], whole: ChangeContent, since: string): FileRecord[] {
  const reason = `unchanged since ${since.slice(0, 7)}`;
  const earlier = whole.diff.map(({ path }): FileRecord => ({ path, status: "reviewed", reason }));
  return [...new Map([...earlier, ...whole.excluded, ...records].map((record) => [record.path, record])).values()];
}
