import * as z from "zod";
import type { ItemRef } from "../reference.js";
import { ask, askAll, connectionOf, paged, pageOf, parseAnswer } from "../transport/answers.js";
import { tolerate } from "../transport/error.js";
import type { Transport } from "../transport/index.js";
import { append, change } from "../transport/writes.js";
import type { Comment } from "./comments.js";
import { PULLS_WRITE } from "./pulls.js";
import { ACTOR, ActorNode, AUTHORED, AuthoredNode, itemAt, itemQuery, withinLimit } from "./shapes.js";

export interface ReviewThread {
  id: string;
  path: string;
  /** Where it stands at the head. Null when those lines have changed, and for a comment on a whole file. */
  line: number | null;
  startLine: number | null;
  /** Where it stood when it was opened. */
  originalLine: number | null;
  side: "LEFT" | "RIGHT";
  /** The diff down to the commented line, as it was then. */
  diffHunk: string;
  isOutdated: boolean;
  isResolved: boolean;
  /** The login of whoever resolved it, where GitHub says. */
  resolvedBy: string | null;
  /** The logins that gave the opening comment a thumbs-down. */
  thumbsDownBy: string[];
  /** Oldest first, never empty. */
  comments: [Comment, ...Comment[]];
}

export interface Threads {
  /** Every submitted thread with every reply. */
  listThreads(pull: ItemRef): Promise<ReviewThread[]>;
  /** GitHub refuses this while the account has an unsubmitted review on the pull request. */
  replyToThread(pull: ItemRef, threadId: string, body: string): Promise<Comment>;
  resolveThread(threadId: string): Promise<void>;
  unresolveThread(threadId: string): Promise<void>;
  /** A thread goes with its only comment. One that is already gone is no error. */
  deleteThreadComment(id: string): Promise<void>;
}

const COMMENT = `{ ${AUTHORED} state fullDatabaseId }`;
const CommentNode = AuthoredNode.extend({ state: z.string(), fullDatabaseId: z.coerce.string() });
const REACTION = `{ user ${ACTOR} }`;
const ReactionNode = z.object({ user: ActorNode });

const THREAD = `{
  id path line startLine originalLine side: diffSide isOutdated isResolved resolvedBy { login }
  comments(first: 50) ${paged(COMMENT)}
  opening: comments(first: 1) { nodes { id diffHunk reactions(content: THUMBS_DOWN, first: 20) ${paged(REACTION)} } }
}`;
const ThreadNode = z.object({
  id: z.string(),
  path: z.string(),
  line: z.number().nullable(),
  startLine: z.number().nullable(),
  originalLine: z.number().nullable(),
  side: z.enum(["LEFT", "RIGHT"]),
  isOutdated: z.boolean(),
  isResolved: z.boolean(),
  resolvedBy: z.object({ login: z.string() }).nullable(),
  comments: pageOf(CommentNode),
  opening: z.object({
    nodes: z.array(z.object({ id: z.string(), diffHunk: z.string(), reactions: pageOf(ReactionNode) })),
  }),
});

const THREADS = {
  document: itemQuery(
    "Threads",
    "pullRequest",
    `{ reviewThreads(first: 50, after: $after) ${paged(THREAD)} }`,
    "$after: String",
  ),
  path: "repository.pullRequest.reviewThreads",
  shape: pageOf(ThreadNode),
};
const COMMENTS = connectionOf("PullRequestReviewThread", "comments", COMMENT, CommentNode);
const REACTIONS = connectionOf("PullRequestReviewComment", "reactions", REACTION, ReactionNode, "content: THUMBS_DOWN");
const IS_RESOLVED = {
  document: "query IsResolved($id: ID!) { node(id: $id) { ... on PullRequestReviewThread { isResolved } } }",
  path: "node.isResolved",
  shape: z.boolean(),
};

const COMMENT_ID = {
  document: "query ThreadComment($id: ID!) { node(id: $id) { id } }",
  path: "node.id",
  shape: z.string(),
};

const RestReply = z.object({
  node_id: z.string(),
  html_url: z.string(),
  body: z.string(),
  created_at: z.string(),
  user: z.object({ login: z.string(), type: z.string() }),
});

export function threads(api: Transport): Threads {
  const setResolved = (name: string, wanted: boolean) => (id: string) =>
    change(
      api,
      { name, input: { threadId: id }, permission: "`contents: write` beside `pull-requests: write`" },
      async () => (await ask(api, IS_RESOLVED, { id })) === wanted,
    );

  return {
    async listThreads(pull) {
      const found: ReviewThread[] = [];
      for (const { comments, opening, resolvedBy, ...plain } of await askAll(api, THREADS, itemAt(api, pull))) {
        const [first, ...replies] = submitted(await askAll(api, COMMENTS, { id: plain.id }, comments));
        const [head] = opening.nodes;
        if (!first || !head) continue;
        const reactions = await askAll(api, REACTIONS, { id: head.id }, head.reactions);
        found.push({
          ...plain,
          diffHunk: head.diffHunk,
          resolvedBy: resolvedBy?.login ?? null,
          thumbsDownBy: reactions.map((reaction) => reaction.user.login),
          comments: [first, ...replies],
        });
      }
      return found;
    },

    async replyToThread(pull, id, body) {
      const before = await askAll(api, COMMENTS, { id });
      const parameters = {
        ...api.at(pull),
        pull_number: pull.number,
        comment_id: before[0]?.fullDatabaseId,
        body: withinLimit(body),
      };
      return append(api, body, {
        before: submitted(before),
        read: async () => submitted(await askAll(api, COMMENTS, { id })),
        async add() {
          // GraphQL's reply would slip unseen into the account's unsubmitted review.
          const route = "POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies";
          const reply = parseAnswer(RestReply, await api.rest(route, parameters, { permission: PULLS_WRITE }));
          const author = { login: reply.user.login, isBot: reply.user.type === "Bot" };
          const { node_id, html_url, created_at } = reply;
          return { id: node_id, url: html_url, body: reply.body, createdAt: created_at, author, isOwn: true };
        },
      });
    },

    async deleteThreadComment(id) {
      const isGone = async () => (await ask(api, COMMENT_ID, { id }).catch(tolerate("github.not-found"))) === undefined;
      const mutation = { name: "deletePullRequestReviewComment", input: { id }, permission: PULLS_WRITE };
      await change(api, mutation, isGone).catch(tolerate("github.not-found"));
    },

    resolveThread: setResolved("resolveReviewThread", true),
    unresolveThread: setResolved("unresolveReviewThread", false),
  };
}

function submitted(nodes: z.output<typeof CommentNode>[]): Comment[] {
  return nodes.filter((node) => node.state !== "PENDING").map(({ state, fullDatabaseId, ...comment }) => comment);
}
