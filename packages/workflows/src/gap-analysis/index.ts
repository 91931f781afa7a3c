export { type GapOptions, gapAnalysis, gapIssues } from "./gap-analysis.js";
export { gapsMarkdown } from "./markdown.js";
export { GapAnalysis } from "./result.js";
