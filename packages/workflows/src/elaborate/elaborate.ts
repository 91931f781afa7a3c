import { redact } from "@planwerk/core";
import { formatItem } from "@planwerk/github";
import type { IssueContext } from "../issue/context.js";
import { renderIssue } from "../issue/render.js";
import { issueView } from "../issue/view.js";
import { type GroundingOptions, withGrounding } from "../stages/grounding.js";
import { metered } from "../stages/metered.js";
import type { Project } from "../stages/project.js";
import type { Services } from "../stages/services.js";
import { contentOf, withAuthorsParts } from "./content.js";
import { bestDraft, gapsOf } from "./refine.js";
import type { Elaboration } from "./result.js";

export interface ElaborateOptions extends GroundingOptions {
  /** Has a fresh session score each draft. */
  review?: boolean;
  /** How many drafts are scored at most. Defaults to 3. */
  maxReviewIterations?: number;
}

/** Without a reviewer, a draft with a proven fault is still sent back once. */
const UNREVIEWED_DRAFTS = 2;

/** Writes an issue out in the house format. It returns data, and changes nothing on GitHub. */
export async function elaborate(
  project: Project,
  context: IssueContext,
  options: ElaborateOptions,
  given: Services,
): Promise<Elaboration> {
  const services = metered(given);
  const { review = false, maxReviewIterations = 3 } = options;
  const best = await withGrounding(project, options, services, ({ site, ...grounding }) => {
    const subject = { ...grounding, issue: issueView(context, services) };
    const desk = { subject, project, site: { ...site, tree: project.tree }, services };
    return bestDraft(desk, { review, drafts: review ? maxReviewIterations : UNREVIEWED_DRAFTS });
  });

  const written = withAuthorsParts(contentOf(best.draft), context.issue.body);
  const unfinished = best.failure ? [`The checking of this draft did not finish. ${redact(best.failure)}`] : [];
  const unresolved_gaps = [...unfinished, ...gapsOf(best), ...written.unresolved_gaps];
  const content = { ...written, review_score: best.verdict?.score, unresolved_gaps };
  return {
    version: 1,
    status: best.failure ? "incomplete" : unresolved_gaps.length > 0 ? "not-passed" : "passed",
    issue: formatItem(context.issue),
    title: redact(context.issue.title),
    ...content,
    review_target: best.verdict?.target || undefined,
    body: renderIssue(content),
    commit: project.commit,
    model: best.model,
    usage: services.runner.usage(),
  };
}
