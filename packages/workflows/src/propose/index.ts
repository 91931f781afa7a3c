export { issuesMarkdown, proposalsMarkdown } from "./markdown.js";
export { type ProposeOptions, proposalIssue, propose } from "./propose.js";
export { Proposals } from "./result.js";
