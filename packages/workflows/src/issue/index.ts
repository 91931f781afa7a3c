export { type IssueContext, type IssueReader, issueDigest, knownReferences, readIssueContext } from "./context.js";
export { type IssueDepth, lintIssue } from "./lint.js";
export { acceptanceCriteria, type ParsedIssue, parseIssue } from "./parse.js";
export { IssueContent, renderIssue } from "./render.js";
export { issueView } from "./view.js";
