import type { GitHubClient } from "../client.js";
import type { Comment } from "../operations/comments.js";
import type { Issue } from "../operations/issues.js";
import type { NewPull, PullRequest } from "../operations/pulls.js";
import type { LineComment, PullReview } from "../operations/reviews.js";
import type { Authored } from "../operations/shapes.js";
import type { ReviewThread } from "../operations/threads.js";
import type { ItemRef, RepoRef } from "../reference.js";
import { BODY_LIMIT } from "../split/parts.js";
import { type SplitOptions, splitIssueBody } from "../split/split.js";
import { sameText } from "../transport/writes.js";
import { compose, composeTitled, type Post } from "./compose.js";
import { kindOf, readContents } from "./markers.js";
import { assemble } from "./read.js";
import { addContinuations, editedMeanwhile, rewrite } from "./rewrite.js";
import { LINE_KIND, replyInThread, submitReview } from "./threads.js";

type Sizes = Pick<SplitOptions, "limit" | "partLimit">;

interface Sealed {
  /** Seals the body as a comment of this kind is sealed, so that `readContents` can tell a later edit. */
  kind?: string | undefined;
}

export interface BodyUpdate extends Post, Sizes, Sealed {
  title?: string | undefined;
  /** The whole body that the new one was made from. If it has changed since, nothing is written. Null skips the check. */
  replacing: string | null;
}

export interface ReviewPost extends Post {
  sha: string;
  comments: readonly (Omit<LineComment, "body"> & Post)[];
}

/**
 * The one way out for text. It redacts, defuses a model's prose, and splits what is too long. Every call is safe to
 * repeat, and a repeat finishes what an interrupted one began.
 */
export interface Publisher {
  /**
   * Keeps one comment of `kind` on the item and edits it in place. Number the kind (`fix-report-2`) for a series.
   * A comment that a person has edited is left alone, and the new text goes into a fresh one.
   */
  comment(item: ItemRef, kind: string, post: Post): Promise<Comment>;
  createIssue(repository: RepoRef, issue: Post & Sizes & { title: string; labels?: readonly string[] }): Promise<Issue>;
  /** Throws `github.edited-meanwhile` rather than overwrite an edit. */
  updateIssue(issue: ItemRef, update: BodyUpdate): Promise<void>;
  /** An open pull request between the two branches is returned as it is. */
  createPull(repository: RepoRef, pull: Post & Sealed & Omit<NewPull, "body">): Promise<PullRequest>;
  updatePull(pull: ItemRef, update: BodyUpdate): Promise<void>;
  /** One reply of each `kind` in a thread. While the account has an unsubmitted review, it is a plain comment. */
  reply(pull: ItemRef, thread: ReviewThread, kind: string, post: Post): Promise<Comment>;
  /**
   * Submits one review with line comments of the kind `finding`. Each call submits another, so leave out comments that `listThreads` shows.
   * A comment that is too long for GitHub cannot be continued here and is refused: check it with `fits`.
   */
  review(pull: ItemRef, review: ReviewPost): Promise<PullReview | "has-draft">;
  /** Whether a post goes into one comment. */
  fits(repository: RepoRef, post: Post): boolean;
}

const BODY = "body";

export function createPublisher(github: GitHubClient): Publisher {
  const partsOf = (post: Post & Sizes & Sealed, repository: RepoRef) =>
    splitIssueBody(compose(post, repository, post.kind), {
      limit: post.limit,
      partLimit: post.partLimit,
      series: BODY,
    });

  async function finish<Item extends ItemRef & Authored>(item: Item, parts: string[]): Promise<Item> {
    if (parts.length > 1 && sameText(item.body, parts[0] ?? "")) {
      await addContinuations(github, item, parts, await github.listComments(item));
    }
    return item;
  }

  async function updateBody(
    item: ItemRef,
    update: BodyUpdate,
    read: (item: ItemRef) => Promise<Authored & { title: string }>,
    write: GitHubClient["updateIssue"],
  ): Promise<void> {
    const post = update.title === undefined ? update : composeTitled(update.title, update);
    const parts = partsOf(post, item);
    const comments = await github.listComments(item);
    const opening = await read(item);
    const before = { ...(await assemble(github, item, opening, comments)), opening, comments };

    const isWritten = sameText(opening.body, parts[0] ?? "");
    const isAsRead = post.replacing === null || (before.text !== undefined && sameText(before.text, post.replacing));
    if (!isWritten && !isAsRead) throw editedMeanwhile(item);
    if (isWritten && (post.title ?? opening.title) !== opening.title) await write(item, { title: post.title });
    const replace = (body: string) => write(item, { title: post.title, body });
    await rewrite(github, { item, series: BODY, parts, before, read: () => read(item), write: replace });
  }

  const publisher: Publisher = {
    async comment(item, kind, post) {
      const parts = splitIssueBody(compose(post, item, kind), { series: kind });
      const [first = ""] = parts;
      const comments = await github.listComments(item);
      const isOfKind = (comment: Comment): boolean => comment.isOwn && kindOf(comment.body) === kind;
      const opening = comments.findLast(isOfKind);
      const before = opening && { ...(await assemble(github, item, opening, comments)), opening, comments };

      if (!before || (!sameText(before.opening.body, first) && readContents(before.text ?? "").isEdited)) {
        const created = await github.createComment(item, first);
        // Of two runs that both found none, the later gives way and edits the other's.
        const known = new Set(comments.map(({ id }) => id));
        const oldest = (await github.listComments(item)).find((comment) => isOfKind(comment) && !known.has(comment.id));
        if (oldest && oldest.id !== created.id) {
          await github.deleteComment(created.id);
          return publisher.comment(item, kind, post);
        }
        await addContinuations(github, item, parts, comments);
        return created;
      }
      const { id } = before.opening;
      const read = async () => (await github.listComments(item)).find((comment) => comment.id === id);
      await rewrite(github, {
        item,
        series: kind,
        parts,
        before,
        read,
        write: (body) => github.updateComment(id, body),
      });
      return { ...before.opening, body: first };
    },

    async createIssue(repository, issue) {
      const { title, labels, ...post } = composeTitled(issue.title, issue);
      const parts = partsOf(post, repository);
      return finish(await github.createIssue(repository, { title, labels, body: parts[0] ?? "" }), parts);
    },

    async createPull(repository, pull) {
      const { title, head, base, draft, ...post } = composeTitled(pull.title, pull);
      const parts = partsOf(post, repository);
      return finish(await github.createPull(repository, { title, head, base, draft, body: parts[0] ?? "" }), parts);
    },

    updateIssue: (issue, update) => updateBody(issue, update, github.getIssue, github.updateIssue),
    updatePull: (pull, update) => updateBody(pull, update, github.getPull, github.updatePull),
    reply: (pull, thread, kind, post) => replyInThread(github, publisher, { pull, thread, kind, post }),
    review: (pull, review) => submitReview(github, pull, review),
    fits: (repository, post) => compose(post, repository, LINE_KIND).length <= BODY_LIMIT,
  };
  return publisher;
}
