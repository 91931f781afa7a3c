export { type ConnectOptions, connectGitHub, type GitHubClient } from "./client.js";
export { type GitServer, gitServer } from "./git-server.js";
export type { PullRequest } from "./pulls.js";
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
export { ACTOR, type Actor, ActorNode } from "./shapes.js";
export { GitHubError, type GitHubErrorCode, isGitHubError } from "./transport/error.js";
export { parseAnswer } from "./transport/index.js";
export type { Clock } from "./transport/limits.js";
export type { GitHubEvent } from "./transport/sender.js";
