import { createPull } from "../actions.js";
import type { Caller, Scope } from "../caller.js";
import { notFound, unimplemented, unprocessable } from "../errors.js";
import { enqueue, requestMerge } from "../state/protection.js";
import type { Pull } from "../state/pull.js";
import type { Repository } from "../state/repository.js";
import type { Review } from "../state/review.js";
import type { ReviewComment, Thread } from "../state/thread.js";
import type { Permission } from "../state/world.js";
import type { Args, Fields } from "./fields.js";
import { ownRemark } from "./issue-mutations.js";
import { queueEntry } from "./items.js";
import { visibleNode } from "./root.js";

export const pullMutations: Fields<unknown> = {
  createPullRequest(_, input, { caller }) {
    const {
      repositoryId,
      headRepositoryId,
      headRefName: head,
      baseRefName: base,
      title,
      body,
      draft,
      maintainerCanModify,
    } = input;
    const repository = visibleNode<Repository>(caller, repositoryId, "Repository");
    const from = headRepositoryId ? visibleNode<Repository>(caller, headRepositoryId, "Repository") : undefined;
    return {
      pullRequest: createPull(caller, repository, { head, base, from, title, body, draft, maintainerCanModify }),
    };
  },
  updatePullRequest: (_, { pullRequestId, title, body, baseRefName }, { caller }) =>
    change(caller, pullRequestId, (pull) => {
      if (baseRefName) pull.retarget(baseRefName);
      pull.edit({ title, body }, caller.login);
    }),
  closePullRequest: (_, { pullRequestId }, { caller }) =>
    change(caller, pullRequestId, (pull) => pull.close(caller.login)),
  markPullRequestReadyForReview: (_, { pullRequestId }, { caller }) =>
    change(caller, pullRequestId, (pull) => pull.setDraft(false, caller.login)),
  convertPullRequestToDraft: (_, { pullRequestId }, { caller }) =>
    change(caller, pullRequestId, (pull) => pull.setDraft(true, caller.login)),

  mergePullRequest(_, { pullRequestId, expectedHeadOid, mergeMethod, commitHeadline, commitBody }, { caller }) {
    const pullRequest = permitted(caller, pullRequestId, "contents", "write");
    requestMerge(pullRequest, expectedHeadOid, {
      method: mergeMethod,
      by: caller.login,
      title: commitHeadline,
      message: commitBody,
    });
    return { pullRequest };
  },
  enqueuePullRequest(_, { pullRequestId, expectedHeadOid }, { caller }) {
    const pull = permitted(caller, pullRequestId, "contents", "write");
    enqueue(pull, expectedHeadOid, caller.login);
    return { mergeQueueEntry: queueEntry(pull) };
  },

  addPullRequestReview(_, { pullRequestId, commitOID, body, event, threads }, { caller }) {
    const author = caller.login;
    const pull = permitted(caller, pullRequestId, "pull_requests", "read");
    if (threads?.some(({ line }: Args) => line == null)) throw unprocessable("Line can't be blank");
    return {
      pullRequestReview: pull.addReview({
        author,
        commit: commitOID,
        body,
        event: checkEvent(event),
        threads: threads ?? [],
      }),
    };
  },
  submitPullRequestReview(_, input, { caller }) {
    const pullRequestReview = pendingReview(caller, input, false);
    pullRequestReview.submit(checkEvent(input.event), input.body ?? undefined);
    return { pullRequestReview };
  },
  updatePullRequestReview(_, { pullRequestReviewId, body }, { caller }) {
    const pullRequestReview = ownRemark<Review>(caller, pullRequestReviewId, "PullRequestReview");
    pullRequestReview.edit(body, caller.login);
    return { pullRequestReview };
  },
  deletePullRequestReview(_, input, { caller }) {
    const pullRequestReview = pendingReview(caller, input, false);
    pullRequestReview.delete();
    return { pullRequestReview };
  },

  /** Without a review it lands in the caller's pending one, where nobody else sees it. */
  addPullRequestReviewThread(_, input, { caller }) {
    const { path, line, side, startLine, startSide, body, subjectType } = input;
    if ((subjectType === "FILE") !== (line == null)) throw unprocessable("Line could not be resolved");
    return { thread: pendingReview(caller, input, true).addThread({ path, line, side, startLine, startSide, body }) };
  },
  /** A reply by someone with a pending review joins that review. */
  addPullRequestReviewThreadReply(_, { pullRequestReviewThreadId, pullRequestReviewId, body }, { caller }) {
    const thread = visibleNode<Thread>(caller, pullRequestReviewThreadId, "PullRequestReviewThread");
    caller.checkWrite(thread.repository, "pull_requests", "read");
    const review = pullRequestReviewId
      ? pendingReview(caller, { pullRequestReviewId }, false)
      : thread.pullRequest.pendingReview(caller.account);
    return { comment: review ? review.reply(thread, body) : thread.reply({ body, author: caller.login }) };
  },
  updatePullRequestReviewComment(_, { pullRequestReviewCommentId, body }, { caller }) {
    const comment = ownRemark<ReviewComment>(caller, pullRequestReviewCommentId, "PullRequestReviewComment");
    comment.edit(body, caller.login);
    return { pullRequestReviewComment: comment };
  },
  deletePullRequestReviewComment(_, { id }, { caller }) {
    ownRemark<ReviewComment>(caller, id, "PullRequestReviewComment").delete();
    return {};
  },
  resolveReviewThread(_, { threadId }, { caller }) {
    const thread = resolvable(caller, threadId);
    thread.resolve(caller.login);
    return { thread };
  },
  unresolveReviewThread(_, { threadId }, { caller }) {
    const thread = resolvable(caller, threadId);
    thread.unresolve();
    return { thread };
  },
};

function permitted(caller: Caller, id: string, scope: Scope, permission: Permission): Pull {
  const pull = visibleNode<Pull>(caller, id, "PullRequest");
  caller.checkWrite(pull.repository, scope, permission);
  return pull;
}

function change(caller: Caller, id: string, apply: (pull: Pull) => void): object {
  const pullRequest = visibleNode<Pull>(caller, id, "PullRequest");
  caller.checkChange(pullRequest, "pull_requests");
  apply(pullRequest);
  return { pullRequest };
}

function resolvable(caller: Caller, id: string): Thread {
  const thread = visibleNode<Thread>(caller, id, "PullRequestReviewThread");
  caller.checkChange(thread.pullRequest, "pull_requests");
  // Users report that GitHub asks for this too, although no content changes.
  caller.checkChange(thread.pullRequest, "contents");
  return thread;
}

function pendingReview(caller: Caller, { pullRequestId, pullRequestReviewId }: Args, start: boolean): Review {
  const named = pullRequestReviewId ? visibleNode<Review>(caller, pullRequestReviewId, "PullRequestReview") : undefined;
  const pull = permitted(caller, named?.pullRequest.id ?? pullRequestId, "pull_requests", "read");
  const review =
    named ?? pull.pendingReview(caller.account) ?? (start ? pull.startReview({ author: caller.login }) : undefined);
  if (review?.author !== caller.account)
    throw notFound("Could not find a pending review of yours on this pull request.");
  return review;
}

function checkEvent<Event>(event: Event): Event {
  if (event === "DISMISS") throw unimplemented("dismissing a review");
  return event;
}
