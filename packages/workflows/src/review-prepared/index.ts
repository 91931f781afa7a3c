export { preparedMarkdown } from "./markdown.js";
export { openImprovementPull } from "./pull.js";
export { filterPrepared, PreparedReview } from "./result.js";
export { type PreparedOptions, reviewPrepared } from "./review-prepared.js";
