import { adversarialPass, compliancePass, reviewPass } from "@planwerk/prompts";
import type { Change } from "../stages/change.js";
import { type GatedFinder, specialists } from "../stages/choose-finders.js";
import { loadFeatures, matchFeature } from "../stages/features.js";
import { type FinderPlan, planFinders } from "../stages/finder-plan.js";
import { readChange } from "../stages/read-change.js";

export interface ReviewOptions {
  /** Adds the adversarial pass. */
  thorough?: boolean;
  /** Adds the specialists that the changed files call for. */
  specialists?: boolean;
  /** Rates the tests of each changed function. */
  coverageMap?: boolean;
  /** Files to leave out, as `.gitignore` globs. */
  ignore?: readonly string[];
}

export interface ReviewPlan extends FinderPlan {
  warnings: string[];
}

/** Everything that a review would send. It calls no model. */
export async function planReview(change: Change, options: ReviewOptions = {}): Promise<ReviewPlan> {
  const [content, { features, problems }] = await Promise.all([
    readChange(change, options.ignore),
    loadFeatures(change.rules, ["features", "progress", "completed"]),
  ]);
  const paths = content.changed.map(({ path }) => path);
  const feature = matchFeature(features, { ...change.intent, branch: change.branch, paths });
  const finders: GatedFinder[] = [
    { pass: reviewPass() },
    ...(options.thorough ? [{ pass: adversarialPass }] : []),
    ...(options.specialists ? specialists() : []),
    ...(feature ? [{ pass: compliancePass(feature.text) }] : []),
  ];
  return { ...planFinders(change, content, finders), warnings: problems };
}
