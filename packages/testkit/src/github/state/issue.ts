import { unprocessable } from "../errors.js";
import { pullsByIssue } from "./closing.js";
import type { Commit } from "./commit.js";
import { Item, type ItemSeed } from "./item.js";
import type { Pull } from "./pull.js";
import { remove, type Who } from "./world.js";

export type CloseReason = "COMPLETED" | "NOT_PLANNED" | "DUPLICATE";

export interface IssueSeed extends ItemSeed {
  parent?: Issue;
  blockedBy?: Issue[];
  closed?: CloseReason;
}

export class Issue extends Item {
  readonly type = "Issue";
  stateReason: CloseReason | "REOPENED" | null = null;
  parent: Issue | null = null;
  readonly subIssues: Issue[] = [];
  readonly blockedBy: Issue[] = [];
  readonly blocking: Issue[] = [];

  /** The pull requests that name this issue after a closing keyword. */
  get closingPulls(): Pull[] {
    return pullsByIssue(this.world).get(this) ?? [];
  }

  close(options: { reason?: CloseReason; by?: Who; closer?: Pull | Commit; at?: string } = {}): void {
    const { reason = "COMPLETED", by, closer = null, at } = options;
    if (this.state === "CLOSED" && this.stateReason === reason) return;
    this.state = "CLOSED";
    this.stateReason = reason;
    this.closedAt = this.world.timestamp(at);
    this.record("ClosedEvent", by, { closer, stateReason: reason }, at);
  }

  override reopen(by?: Who): void {
    this.stateReason = "REOPENED";
    super.reopen(by);
  }

  /** Leaves no trace in any listing, as on GitHub. */
  delete(): void {
    this.parent?.removeSubIssue(this);
    for (const child of [...this.subIssues]) this.removeSubIssue(child);
    for (const blocker of [...this.blockedBy]) this.removeBlockedBy(blocker);
    for (const blocked of [...this.blocking]) blocked.removeBlockedBy(this);
    remove(this.repository.issues, this);
    this.repository.items.delete(this.number);
    this.world.nodes.delete(this.id);
    this.world.revision++;
  }

  addSubIssue(child: Issue, replaceParent = false): void {
    const line = this.lineage();
    if (child.repository.owner !== this.repository.owner) throw unprocessable("Sub issue must have the same owner");
    if (child.parent === this) throw unprocessable("Issue may not contain duplicate sub-issues");
    if (child.parent && !replaceParent) throw unprocessable("Sub issue may only have one parent");
    if (line.includes(child)) throw unprocessable("Sub issue may not create a circular reference");
    if (this.subIssues.length >= 100) throw unprocessable("Parent cannot have more than 100 sub-issues");
    if (line.length + child.height() > 8) throw unprocessable("Sub-issues cannot be nested more than 8 levels deep");
    child.parent?.removeSubIssue(child);
    child.parent = this;
    this.subIssues.push(child);
  }

  removeSubIssue(child: Issue): void {
    if (child.parent !== this) throw unprocessable("Issue is not a sub-issue of this parent");
    child.parent = null;
    remove(this.subIssues, child);
  }

  /** Longer cycles are accepted: nothing says that GitHub finds them, so a client has to. */
  addBlockedBy(blocker: Issue): void {
    if (blocker === this) throw unprocessable("Target issue cannot be the same as the source issue");
    if (this.blockedBy.includes(blocker)) throw unprocessable("Target issue has already been taken");
    if (blocker.blockedBy.includes(this)) throw unprocessable("This dependency would create a cycle");
    if (this.blockedBy.length >= 50 || blocker.blocking.length >= 50) {
      throw unprocessable("An issue cannot have more than 50 dependencies in one direction");
    }
    this.blockedBy.push(blocker);
    blocker.blocking.push(this);
  }

  removeBlockedBy(blocker: Issue): void {
    remove(this.blockedBy, blocker);
    remove(blocker.blocking, this);
  }

  private lineage(): Issue[] {
    return [this, ...(this.parent?.lineage() ?? [])];
  }

  private height(): number {
    return 1 + Math.max(0, ...this.subIssues.map((child) => child.height()));
  }
}
