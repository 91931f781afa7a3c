import { digest } from "@planwerk/core/fs";
import type { GitHubClient } from "../client.js";
import type { Comment } from "../operations/comments.js";
import type { ReviewThread } from "../operations/threads.js";
import type { ItemRef } from "../reference.js";
import { splitIssueBody } from "../split/split.js";
import { isGitHubError } from "../transport/error.js";
import { sameText } from "../transport/writes.js";
import { compose, type Post, verbatim } from "./compose.js";
import { kindOf } from "./markers.js";
import type { Publisher, ReviewPost } from "./publisher.js";

export const LINE_KIND = "finding";

export async function replyInThread(
  github: GitHubClient,
  publisher: Pick<Publisher, "comment">,
  { pull, thread, kind, post }: { pull: ItemRef; thread: ReviewThread; kind: string; post: Post },
): Promise<Comment> {
  const [first = "", ...later] = splitIssueBody(compose(post, pull, kind), { series: kind });
  const { comments } = (await github.listThreads(pull)).find(({ id }) => id === thread.id) ?? thread;
  const own = comments.filter((comment) => comment.isOwn);
  try {
    const earlier = own.find(({ body }) => kindOf(body) === kind);
    const opening = earlier ?? (await github.replyToThread(pull, thread.id, first));
    const missing = later.filter((part) => !own.some(({ body }) => sameText(body, part)));
    if (sameText(opening.body, first)) for (const part of missing) await github.replyToThread(pull, thread.id, part);
    return opening;
  } catch (error) {
    if (!isGitHubError(error, "github.rejected") || !/pending review/i.test(error.message)) throw error;
    const body = [verbatim(`In reply to ${thread.comments[0].url}:`), post.body].flat();
    return publisher.comment(pull, `${kind}-${digest(thread.id).slice(0, 12)}`, { ...post, body });
  }
}

export function submitReview(github: GitHubClient, pull: ItemRef, review: ReviewPost): ReturnType<Publisher["review"]> {
  const comments = review.comments.map(({ path, line, startLine, side, ...post }) => ({
    ...{ path, line, startLine, side },
    body: compose(post, pull, LINE_KIND),
  }));
  return github.createReview(pull, { sha: review.sha, body: compose(review, pull, "inline"), comments });
}
