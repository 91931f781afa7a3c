import { addComment, createIssue, scopeOf } from "../actions.js";
import type { Caller } from "../caller.js";
import type { IssueComment, Post, Remark } from "../state/comment.js";
import type { Issue } from "../state/issue.js";
import type { Item } from "../state/item.js";
import type { Label, Repository } from "../state/repository.js";
import type { Permission } from "../state/world.js";
import type { Fields } from "./fields.js";
import { visibleNode } from "./root.js";

/** Each resolver gets the mutation's `input` as its arguments. */
export const issueMutations: Fields<unknown> = {
  createIssue(_, { repositoryId, title, body, labelIds, parentIssueId }, { caller }) {
    const repository = visibleNode<Repository>(caller, repositoryId, "Repository");
    const parent = parentIssueId ? visibleNode<Issue>(caller, parentIssueId, "Issue") : undefined;
    return {
      issue: createIssue(caller, repository, { title, body, parent, labels: labelNames(caller, labelIds ?? []) }),
    };
  },
  updateIssue(_, { id, title, body, labelIds }, { caller }) {
    const issue = ownIssue(caller, id, "write");
    issue.edit({ title, body }, caller.login);
    if (labelIds) issue.setLabels(labelNames(caller, labelIds), caller.login);
    return { issue };
  },
  closeIssue(_, { issueId, stateReason }, { caller }) {
    const issue = ownIssue(caller, issueId, "triage");
    issue.close({ reason: stateReason ?? undefined, by: caller.login });
    return { issue };
  },
  reopenIssue(_, { issueId }, { caller }) {
    const issue = ownIssue(caller, issueId, "triage");
    issue.reopen(caller.login);
    return { issue };
  },

  addComment(_, { subjectId, body }, { caller }) {
    const subject = visibleNode<Item>(caller, subjectId, "Issue", "PullRequest");
    return { subject, commentEdge: { node: addComment(caller, subject, body) } };
  },
  updateIssueComment(_, { id, body }, { caller }) {
    const issueComment = ownRemark<IssueComment>(caller, id, "IssueComment");
    issueComment.edit(body, caller.login);
    return { issueComment };
  },
  deleteIssueComment(_, { id }, { caller }) {
    ownRemark<IssueComment>(caller, id, "IssueComment").delete();
    return {};
  },
  addReaction(_, { subjectId, content }, { caller }) {
    const subject = visibleNode<Post>(caller, subjectId);
    caller.checkWrite(subject.repository, "issues", "read");
    return { subject, reaction: subject.react(content, caller.login) };
  },

  addLabelsToLabelable(_, { labelableId, labelIds }, { caller }) {
    const labelable = triaged<Item>(caller, labelableId, "Issue", "PullRequest");
    labelable.setLabels([...labelable.labels.map(({ name }) => name), ...labelNames(caller, labelIds)], caller.login);
    return { labelable };
  },
  removeLabelsFromLabelable(_, { labelableId, labelIds }, { caller }) {
    const labelable = triaged<Item>(caller, labelableId, "Issue", "PullRequest");
    labelable.setLabels(
      labelable.labels.filter(({ id }) => !labelIds.includes(id)).map(({ name }) => name),
      caller.login,
    );
    return { labelable };
  },

  addSubIssue(_, { issueId, subIssueId, replaceParent }, { caller }) {
    const [issue, subIssue] = pair(caller, issueId, subIssueId);
    issue.addSubIssue(subIssue, replaceParent);
    return { issue, subIssue };
  },
  removeSubIssue(_, { issueId, subIssueId }, { caller }) {
    const [issue, subIssue] = pair(caller, issueId, subIssueId);
    issue.removeSubIssue(subIssue);
    return { issue, subIssue };
  },
  addBlockedBy(_, { issueId, blockingIssueId }, { caller }) {
    const [issue, blockingIssue] = pair(caller, issueId, blockingIssueId);
    issue.addBlockedBy(blockingIssue);
    return { issue, blockingIssue };
  },
  removeBlockedBy(_, { issueId, blockingIssueId }, { caller }) {
    const [issue, blockingIssue] = pair(caller, issueId, blockingIssueId);
    issue.removeBlockedBy(blockingIssue);
    return { issue, blockingIssue };
  },
};

/** A comment or review that the caller may change. */
export function ownRemark<T extends Remark>(caller: Caller, id: string, type: T["type"]): T {
  const remark = visibleNode<T>(caller, id, type);
  caller.checkChange(remark, scopeOf(remark.item));
  return remark;
}

function ownIssue(caller: Caller, id: string, permission: Permission): Issue {
  const issue = visibleNode<Issue>(caller, id, "Issue");
  caller.checkChange(issue, "issues", permission);
  return issue;
}

function triaged<T extends Item>(caller: Caller, id: string, ...types: T["type"][]): T {
  const item = visibleNode<T>(caller, id, ...types);
  caller.checkWrite(item.repository, scopeOf(item), "triage");
  return item;
}

function pair(caller: Caller, id: string, otherId: string): [Issue, Issue] {
  return [triaged<Issue>(caller, id, "Issue"), visibleNode<Issue>(caller, otherId, "Issue")];
}

function labelNames({ world }: Caller, ids: string[]): string[] {
  return ids.map((id) => world.node<Label>(id, "Label").name);
}
