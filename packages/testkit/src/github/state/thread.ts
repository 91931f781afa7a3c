import { unprocessable } from "../errors.js";
import { type PostSeed, Remark } from "./comment.js";
import { followLine, hunkAt, type Side } from "./diff.js";
import { checkComment } from "./limits.js";
import type { Pull } from "./pull.js";
import type { Repository } from "./repository.js";
import type { Review } from "./review.js";
import { type Account, Entity, remove, type Who } from "./world.js";

export interface Anchor {
  path: string;
  /** Left out for a comment on the whole file. */
  line?: number | null;
  side?: Side | null;
  startLine?: number | null;
  startSide?: Side | null;
}

export type ThreadSeed = Anchor & PostSeed;

/** Refuses an anchor that is not in the pull request's diff at that commit. Returns the hunk's text. */
export function checkAnchor(pull: Pull, commitOid: string, anchor: Anchor): string {
  const file = pull.diff(commitOid).find(({ path }) => path === anchor.path);
  if (!file) throw unprocessable("Path could not be resolved");
  if (anchor.line == null) return "";
  const side = anchor.side ?? "RIGHT";
  const hunk = hunkAt(file, side, anchor.line);
  if (!hunk) throw unprocessable("Line could not be resolved");
  if (anchor.startLine == null) return hunk.text;
  const startSide = anchor.startSide ?? "RIGHT";
  if (startSide === side ? anchor.startLine >= anchor.line : startSide === "RIGHT") {
    throw unprocessable("Pull request review thread start line must precede the end line.");
  }
  if (hunkAt(file, startSide, anchor.startLine) !== hunk) {
    throw unprocessable("Pull request review thread start line must be part of the same hunk as the line.");
  }
  return hunk.text;
}

export class Thread extends Entity {
  readonly type = "PullRequestReviewThread";
  readonly path: string;
  readonly diffSide: Side;
  readonly startDiffSide: Side | null;
  readonly originalLine: number | null;
  readonly originalStartLine: number | null;
  readonly comments: ReviewComment[] = [];
  isResolved = false;
  resolvedBy: Account | null = null;

  constructor(
    readonly pullRequest: Pull,
    readonly commitOid: string,
    anchor: Anchor,
    readonly diffHunk: string,
  ) {
    super(pullRequest.world);
    this.path = anchor.path;
    this.diffSide = anchor.side ?? "RIGHT";
    this.originalLine = anchor.line ?? null;
    this.originalStartLine = anchor.startLine ?? null;
    this.startDiffSide = anchor.startLine == null ? null : (anchor.startSide ?? "RIGHT");
  }

  get repository(): Repository {
    return this.pullRequest.repository;
  }

  /** The line at the present head, or `null` once a push has changed it. */
  get line(): number | null {
    return this.follow(this.originalLine);
  }

  get startLine(): number | null {
    return this.isOutdated ? null : this.follow(this.originalStartLine);
  }

  get isOutdated(): boolean {
    return this.originalLine !== null && this.line === null;
  }

  get firstComment(): ReviewComment {
    return this.comments[0] as ReviewComment;
  }

  /** A reply outside a review gets a review of its own, with no body. */
  reply(seed: PostSeed): ReviewComment {
    checkComment(seed.body ?? "");
    const review = this.pullRequest.startReview({ ...seed, body: "" });
    const comment = review.reply(this, seed.body ?? "");
    review.submit("COMMENT");
    return comment;
  }

  resolve(by?: Who): void {
    if (this.isResolved) return;
    this.isResolved = true;
    this.resolvedBy = this.world.who(by);
  }

  unresolve(): void {
    this.isResolved = false;
    this.resolvedBy = null;
  }

  private follow(line: number | null): number | null {
    if (line === null || this.diffSide === "LEFT") return line;
    const since = this.pullRequest.repository.diff(`${this.commitOid}..${this.pullRequest.headRefOid}`, 0);
    const file = since.find(({ previousPath }) => previousPath === this.path);
    if (!file) return line;
    return file.path === this.path ? followLine(file, line) : null;
  }
}

export class ReviewComment extends Remark {
  readonly type = "PullRequestReviewComment";

  constructor(
    readonly thread: Thread,
    readonly review: Review,
    seed: PostSeed,
  ) {
    super(thread.pullRequest, seed);
    thread.comments.push(this);
    review.comments.push(this);
  }

  get url(): string {
    return `${this.item.url}#discussion_r${this.databaseId}`;
  }

  delete(): void {
    remove(this.thread.comments, this);
    remove(this.review.comments, this);
    this.world.nodes.delete(this.id);
    if (this.thread.comments.length > 0) return;
    remove(this.thread.pullRequest.threads, this.thread);
    this.world.nodes.delete(this.thread.id);
  }
}
