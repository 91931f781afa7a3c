export { TEXT_LIMIT } from "../markdown.js";
export { mergeIssueBody } from "./merge.js";
export { BODY_LIMIT } from "./parts.js";
export { type SplitOptions, splitIssueBody } from "./split.js";
