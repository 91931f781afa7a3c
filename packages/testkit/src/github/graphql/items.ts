import type { IssueComment } from "../state/comment.js";
import type { Issue } from "../state/issue.js";
import type { Item } from "../state/item.js";
import { testMerge } from "../state/merge.js";
import { mergeState, protectionOf, reviewDecision } from "../state/protection.js";
import type { Pull } from "../state/pull.js";
import { rollupOf } from "./checks.js";
import { ordered } from "./connection.js";
import type { Context, Fields } from "./fields.js";
import { refOf } from "./git.js";
import { postFields } from "./posts.js";
import { isShown } from "./reviews.js";

const itemFields: Fields<Item> = {
  ...postFields,
  closed: ({ state }) => state !== "OPEN",
  assignees: () => [],
  milestone: () => null,
  comments({ comments }, { orderBy }) {
    const sign = orderBy?.direction === "DESC" ? -1 : 1;
    return ordered(comments, ({ updatedAt, databaseId }) => [
      orderBy ? sign * Date.parse(updatedAt) : 0,
      sign * databaseId,
    ]);
  },
  timelineItems: ({ timeline }, { itemTypes, since }) =>
    timeline.filter(
      ({ type, createdAt }) =>
        (!itemTypes || itemTypes.includes(type.replace(/\B[A-Z]/g, "_$&").toUpperCase())) &&
        (!since || Date.parse(createdAt) >= Date.parse(since)),
    ),
};

const IssueFields: Fields<Issue> = {
  ...itemFields,
  parent: ({ parent }, _, context) => visible(parent ? [parent] : [], context)[0],
  subIssues: ({ subIssues }, _, context) => visible(subIssues, context),
  blockedBy: ({ blockedBy }, _, context) => visible(blockedBy, context),
  blocking: ({ blocking }, _, context) => visible(blocking, context),
  subIssuesSummary({ subIssues: { length: total }, subIssues }) {
    const completed = total - countOpen(subIssues);
    return { total, completed, percentCompleted: total && Math.floor((100 * completed) / total) };
  },
  issueDependenciesSummary: ({ blockedBy, blocking }) => ({
    blockedBy: countOpen(blockedBy),
    blocking: countOpen(blocking),
    totalBlockedBy: blockedBy.length,
    totalBlocking: blocking.length,
  }),
  closedByPullRequestsReferences: (issue, { includeClosedPrs }, context) =>
    visible(issue.closingPulls, context).filter(({ state }) => includeClosedPrs || state !== "CLOSED"),
};

const PullRequest: Fields<Pull> = {
  ...itemFields,
  permalink: ({ url }) => url,
  merged: ({ state }) => state === "MERGED",
  isCrossRepository: ({ repository, headRepository }) => repository !== headRepository,
  baseRepository: ({ repository }) => repository,
  headRepository: ({ headRepository, world }) => world.nodes.get(headRepository.id),
  headRepositoryOwner: ({ headRepository }) => headRepository.owner,
  baseRef: ({ repository, baseRefName }) => refOf(repository, baseRefName),
  headRef: ({ headRepository, headRefName }) => refOf(headRepository, headRefName),
  files: (pull) => pull.diff().slice(0, 3000),
  changedFiles: (pull) => pull.diff().length,
  additions: (pull) => pull.diff().reduce((sum, file) => sum + file.additions, 0),
  deletions: (pull) => pull.diff().reduce((sum, file) => sum + file.deletions, 0),
  commits: ({ commits }) => commits.slice(0, 250).map((commit) => ({ commit })),
  closingIssuesReferences: ({ closingIssues }, _, context) => visible(closingIssues, context),
  statusCheckRollup: ({ repository, headRefOid }) => rollupOf(repository.results(headRefOid)),
  mergeable: (pull, _, context) =>
    isComputing(pull, context) ? "UNKNOWN" : testMerge(pull) ? "MERGEABLE" : "CONFLICTING",
  mergeStateStatus: (pull, _, context) => (isComputing(pull, context) ? "UNKNOWN" : mergeState(pull)),
  potentialMergeCommit(pull, _, context) {
    const oid = !isComputing(pull, context) && testMerge(pull);
    return oid ? pull.repository.findCommit(oid) : null;
  },
  reviewDecision,
  autoMergeRequest: () => null,
  isMergeQueueEnabled: (pull) => protectionOf(pull).mergeQueue !== undefined,
  isInMergeQueue: (pull) => pull.repository.queue.has(pull),
  mergeQueueEntry: queueEntry,
  reviews: ({ reviews }, { states, author }, { caller }) =>
    reviews.filter(
      (review) =>
        isShown(review, caller) &&
        (!states || states.includes(review.state)) &&
        (!author || review.author?.login === author),
    ),
  reviewThreads: ({ threads }, _, { caller }) =>
    ordered(
      threads.filter((thread) => isShown(thread.firstComment.review, caller)),
      ({ databaseId }) => [databaseId],
    ),
};

const IssueCommentFields: Fields<IssueComment> = {
  ...postFields,
  issue: ({ item }) => item,
  pullRequest: ({ item }) => (item.type === "PullRequest" ? item : null),
};

export const itemTypes = { Issue: IssueFields, PullRequest, IssueComment: IssueCommentFields };

export function queueEntry(pull: Pull): object | null {
  const position = [...pull.repository.queue].indexOf(pull) + 1;
  return position > 0 ? { id: `MQE_${pull.id}`, position, state: "QUEUED", pullRequest: pull } : null;
}

/** GitHub works out mergeability only for an open pull request, and only after it was asked. */
function isComputing(pull: Pull, { computing }: Context): boolean {
  if (!computing.has(pull)) computing.set(pull, pull.state !== "OPEN" || pull.unknownPolls-- > 0);
  return computing.get(pull) ?? false;
}

function visible<T extends Item>(items: T[], { caller }: Context): T[] {
  return items.filter((item) => caller.sees(item.repository));
}

function countOpen(issues: Issue[]): number {
  return issues.filter((issue) => issue.state === "OPEN").length;
}
