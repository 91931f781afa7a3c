export { type FilingOptions, fileIssues } from "./file-issues.js";
export type { IssueDraft } from "./known.js";
