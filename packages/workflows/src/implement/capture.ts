import { formatItem } from "@planwerk/github";
import { captureKnowledge } from "../capture/capture.js";
import { conclude } from "./conclude.js";
import { isCriterionFix } from "./criteria.js";
import type { Job } from "./job.js";
import { implementationMarkdown } from "./markdown.js";
import { withChange } from "./place.js";
import type { Outcome, State } from "./state.js";

/** Proposes wiki pages from the plan, the report and every round's findings. It comes last, so no delivery waits for it. */
export async function capture(job: Job, state: State): Promise<Outcome> {
  const { options, remote, subject, services } = job;
  const findings = state.rounds
    .filter(({ kind }) => kind === "review")
    .flatMap(({ fixes }) => fixes.filter((fix) => fix.status !== "unverified" && !isCriterionFix(fix)))
    .map(({ severity, title, location, problem, action, pattern }) => ({
      severity,
      title,
      file: location,
      problem,
      action,
      pattern,
    }));
  const material = {
    origin: remote ? formatItem(remote.context.issue) : (options.knowledge?.wiki?.repository ?? subject.title),
    findings,
    plan: state.plan?.text,
    report: implementationMarkdown(conclude(job, state), { isPublic: true }),
  };
  const settings = { ...options.capture, knowledge: options.knowledge };
  const captured = await withChange(job, state, ({ repository, rules, tree }) =>
    captureKnowledge(material, { repository, files: rules, tree }, settings, services),
  );
  return { next: "report", update: { capture: captured } };
}
