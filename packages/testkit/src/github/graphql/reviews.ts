import type { Caller } from "../caller.js";
import type { Review } from "../state/review.js";
import type { ReviewComment, Thread } from "../state/thread.js";
import type { Fields } from "./fields.js";
import { postFields } from "./posts.js";

/** A pending review is seen by its author alone. */
export function isShown(review: Review, caller: Caller): boolean {
  return review.state !== "PENDING" || review.author === caller.account;
}

const PullRequestReview: Fields<Review> = {
  ...postFields,
  commit: ({ repository, commitOid }) => repository.findCommit(commitOid),
  authorCanPushToRepository: ({ repository, author }) => repository.allows(author, "write"),
};

const PullRequestReviewThread: Fields<Thread> = {
  comments: ({ comments }, _, { caller }) => comments.filter(({ review }) => isShown(review, caller)),
  subjectType: ({ originalLine }) => (originalLine === null ? "FILE" : "LINE"),
  isCollapsed: ({ isResolved }) => isResolved,
  viewerCanReply: ({ repository }, _, { caller }) => caller.mayWrite(repository, "pull_requests", "read"),
  viewerCanResolve: (thread, _, { caller }) => !thread.isResolved && mayResolve(thread, caller),
  viewerCanUnresolve: (thread, _, { caller }) => thread.isResolved && mayResolve(thread, caller),
  // The field's type is User, so a bot that resolved a thread does not show.
  resolvedBy: ({ resolvedBy }) => (resolvedBy?.type === "User" ? resolvedBy : null),
};

const PullRequestReviewComment: Fields<ReviewComment> = {
  ...postFields,
  path: ({ thread }) => thread.path,
  line: ({ thread }) => thread.line,
  startLine: ({ thread }) => thread.startLine,
  originalLine: ({ thread }) => thread.originalLine,
  originalStartLine: ({ thread }) => thread.originalStartLine,
  diffHunk: ({ thread }) => thread.diffHunk,
  outdated: ({ thread }) => thread.isOutdated,
  state: ({ review }) => (review.state === "PENDING" ? "PENDING" : "SUBMITTED"),
  pullRequest: ({ item }) => item,
  pullRequestReview: ({ review }) => review,
  replyTo: (comment) => (comment.thread.firstComment === comment ? null : comment.thread.firstComment),
  originalCommit: ({ repository, thread }) => repository.findCommit(thread.commitOid),
  commit: ({ repository, thread }) =>
    repository.findCommit(thread.isOutdated ? thread.commitOid : thread.pullRequest.headRefOid),
};

export const reviewTypes = { PullRequestReview, PullRequestReviewThread, PullRequestReviewComment };

/** The pull request's author may resolve its threads without write access. */
function mayResolve({ repository, pullRequest }: Thread, caller: Caller): boolean {
  return caller.mayWrite(repository, "contents", pullRequest.author === caller.account ? "read" : "write");
}
