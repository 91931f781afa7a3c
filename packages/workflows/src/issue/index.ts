export { type IssueContext, type IssueReader, issueDigest, readIssueContext } from "./context.js";
export { describeIssue, type IssueDescription, issueMarkdown } from "./describe.js";
export { readTitled, type TitledText, writeTitled } from "./file.js";
export { type Links, linkIssue } from "./link.js";
export { ISSUE_DEPTHS, type IssueDepth, lintIssue } from "./lint.js";
export { acceptanceCriteria, type ParsedIssue, parseIssue } from "./parse.js";
export {
  commentOnIssue,
  fileIssue,
  ISSUE_VERBS,
  type IssueText,
  type IssueVerb,
  type PublishedIssue,
  rewriteIssue,
} from "./publish.js";
export { type IssueContent, renderIssue } from "./render.js";
export { issueView } from "./view.js";
