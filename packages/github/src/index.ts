export { type ConnectOptions, connectGitHub, type GitHubClient } from "./client.js";
export { type GitServer, gitServer } from "./git-server.js";
export { type Block, topBlocks } from "./markdown.js";
export type { WorkflowRun } from "./operations/actions.js";
export type { CheckState } from "./operations/check-state.js";
export type { Check } from "./operations/checks.js";
export type { Comment } from "./operations/comments.js";
export type { Issue, IssueSummary } from "./operations/issues.js";
export type { MergeOutcome, MergeState } from "./operations/merges.js";
export type { PullRequest } from "./operations/pulls.js";
export type { LinkedPull, Neighbourhood, RelatedIssue } from "./operations/relations.js";
export type { MergeMethod, Repository } from "./operations/repositories.js";
export type { LineComment, PullReview } from "./operations/reviews.js";
export { ACTOR, type Actor, ActorNode } from "./operations/shapes.js";
export type { ReviewThread } from "./operations/threads.js";
export { type Passage, type Post, verbatim } from "./publish/compose.js";
export { defuse } from "./publish/defuse.js";
export { type Attribution, attribution, footer, withoutFooter } from "./publish/footer.js";
export { readContents } from "./publish/markers.js";
export { createPublisher, type Publisher } from "./publish/publisher.js";
export { completeBody, findPost, type Posted, readIssue, readPosts } from "./publish/read.js";
export {
  formatItem,
  formatRepo,
  type ItemRef,
  parseIssueRef,
  parsePullRef,
  parseRemote,
  parseRepoRef,
  type ReferenceContext,
  type RepoRef,
  sameItem,
  sameRepository,
} from "./reference.js";
export { PAGE_INFO, type Page, pageOf, parseAnswer } from "./transport/answers.js";
export { GitHubError, type GitHubErrorCode, isGitHubError } from "./transport/error.js";
export type { Clock } from "./transport/limits.js";
export type { GitHubEvent } from "./transport/sender.js";
