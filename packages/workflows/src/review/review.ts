import { redact } from "@planwerk/core";
import { REPORT_VERSION, verdictOf } from "@planwerk/hygiene";
import { captureKnowledge } from "../capture/capture.js";
import type { Change } from "../stages/change.js";
import { examine } from "../stages/examine.js";
import { recordKnowledge } from "../stages/knowledge-record.js";
import { metered } from "../stages/metered.js";
import { recommend } from "../stages/recommendation.js";
import { ruleChanges } from "../stages/rule-changes.js";
import { withSafeNames } from "../stages/secret-names.js";
import type { Services } from "../stages/services.js";
import { mapCoverage } from "./coverage.js";
import { planReview, type ReviewOptions } from "./plan.js";
import { continueReview } from "./pull/continue.js";
import { recheck } from "./pull/recheck.js";
import type { Review } from "./result.js";
import { secretsNotice } from "./secrets.js";

/** Reviews a change from `openLocalChange` or `openPullChange`. It returns data, and neither prints nor posts. */
export async function review(change: Change, options: ReviewOptions, given: Services): Promise<Review> {
  const services = metered(given);
  const plan = await planReview(change, options, services);
  for (const message of plan.warnings) services.onEvent?.({ type: "warning", message });
  for (const message of secretsNotice(change, plan)) services.onEvent?.({ type: "step", message });

  const site = { cwd: change.repository.root, tree: change.tree, directories: plan.directories, ...plan.search };
  const files = plan.content.changed.map(({ path }) => path);
  const otherPasses = [
    ...ruleChanges(plan.content.changed),
    ...(options.ingest ?? []).map((pass) => ({ ...pass, files })),
  ];
  const { followUp } = plan;
  const [found, coverage, rechecked] = await allFinished([
    examine(change, plan, { otherPasses }, site, services),
    options.coverageMap ? mapCoverage(change, plan, site, services) : undefined,
    followUp && recheck(change, followUp, { site, services, full: options.full }),
  ]).finally(plan.dispose);
  const examined = withSafeNames(
    followUp && rechecked ? await continueReview(found, followUp, rechecked, { ...site, services }) : found,
  );
  for (const message of examined.warnings) services.onEvent?.({ type: "warning", message });

  const passes = [...examined.passes, ...(coverage?.passes ?? [])];
  const verdict = verdictOf({ ...examined, passes });
  const material = { origin: change.name, findings: examined.findings, rejections: options.capture?.rejections };
  const place = { repository: change.repository, files: change.rules, tree: change.tree };
  const capture =
    options.capture && (await captureKnowledge(material, place, { knowledge: options.knowledge }, services));
  return {
    version: REPORT_VERSION,
    change: {
      name: change.name,
      title: change.pull && redact(change.pull.title),
      url: change.pull?.url,
      base: change.base,
      head: change.head,
    },
    ...examined,
    verdict,
    recommendation: recommend({ ...examined, verdict }),
    passes,
    coverage: coverage && { entries: coverage.entries },
    capture,
    knowledge: recordKnowledge(plan.knowledge),
    usage: services.runner.usage(),
    warnings: [...plan.warnings, ...examined.warnings].map(redact),
  };
}

/** `Promise.all`, except that no session is still running when it throws and the checkout is removed. */
async function allFinished<const T extends readonly unknown[]>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
