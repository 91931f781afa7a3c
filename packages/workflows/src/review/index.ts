export { reviewMarkdown } from "./markdown.js";
export { planReview, type ReviewOptions, type ReviewPlan } from "./plan.js";
export { previewReview, type ReviewPreview, reviewPrompts } from "./preview.js";
export { followUpNote } from "./pull/describe.js";
export { type EarlierFinding, type ReviewHistory, readReviewHistory } from "./pull/history.js";
export { type PostOptions, type PostOutcome, postReview } from "./pull/post.js";
export { Review } from "./result.js";
export { review } from "./review.js";
