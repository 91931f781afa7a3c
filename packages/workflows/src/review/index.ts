export { reviewMarkdown } from "./markdown.js";
export { planReview, type ReviewOptions, type ReviewPlan } from "./plan.js";
export { previewReview, type ReviewPreview, reviewPrompts } from "./preview.js";
export { Review } from "./result.js";
export { review } from "./review.js";
