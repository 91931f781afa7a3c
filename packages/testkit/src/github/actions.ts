import type { Caller, Scope } from "./caller.js";
import { Refusal } from "./errors.js";
import type { IssueComment } from "./state/comment.js";
import type { Issue, IssueSeed } from "./state/issue.js";
import type { Item } from "./state/item.js";
import type { Pull, PullSeed } from "./state/pull.js";
import type { Repository } from "./state/repository.js";

// The writes that REST and GraphQL both offer and that take more than one check.

export function scopeOf(item: Item): Scope {
  return item.type === "Issue" ? "issues" : "pull_requests";
}

export function addComment(caller: Caller, item: Item, body: string): IssueComment {
  caller.checkWrite(item.repository, scopeOf(item), "read");
  if (item.locked && !caller.holds(item.repository, "write")) {
    throw new Refusal(403, "FORBIDDEN", "Unable to create comment because issue is locked.");
  }
  return item.addComment({ body, author: caller.login });
}

/** GitHub drops the labels of someone who may not set them, and says nothing. */
export function createIssue(caller: Caller, repository: Repository, seed: IssueSeed): Issue {
  caller.checkWrite(repository, "issues", seed.parent ? "triage" : "read");
  return repository.addIssue({
    ...seed,
    author: caller.login,
    labels: caller.holds(repository, "triage") ? seed.labels : [],
  });
}

/** `seed.head` may be `owner:branch`, which names a fork. */
export function createPull(caller: Caller, repository: Repository, seed: PullSeed): Pull {
  caller.checkWrite(repository, "pull_requests", "read");
  const [owner, head = ""] = seed.head.includes(":") ? seed.head.split(":") : [undefined, seed.head];
  const from = seed.from ?? (owner ? caller.repository(`${owner}/${repository.name}`) : repository);
  return repository.openPull({ ...seed, head, from, author: caller.login });
}
