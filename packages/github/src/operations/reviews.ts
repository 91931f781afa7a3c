import * as z from "zod";
import type { ItemRef } from "../reference.js";
import { ask, askAll, paged, pageOf } from "../transport/answers.js";
import type { Transport } from "../transport/index.js";
import { append, mutate } from "../transport/writes.js";
import { PULLS_WRITE } from "./pulls.js";
import { AUTHORED, type Authored, AuthoredNode, itemAt, itemQuery, lowered, withinLimit } from "./shapes.js";

export interface PullReview extends Authored {
  /** Only the token's own account can see its `pending` review. */
  state: "pending" | "commented" | "approved" | "changes_requested" | "dismissed";
}

/** The lines must lie in one hunk of the diff. One bad anchor makes GitHub refuse the whole review. */
export interface LineComment {
  path: string;
  line: number;
  /** The first line of a range. */
  startLine?: number | undefined;
  /** `LEFT` counts lines of the base. */
  side: "LEFT" | "RIGHT";
  body: string;
}

export interface NewReview {
  /** The commit that was reviewed, which need no longer be the head. */
  sha: string;
  body: string;
  comments: readonly LineComment[];
}

export interface Reviews {
  listReviews(pull: ItemRef): Promise<PullReview[]>;
  /** Submits a review that only comments. While the account has an unsubmitted one, sends nothing and says so. */
  createReview(pull: ItemRef, review: NewReview): Promise<PullReview | "has-draft">;
}

const REVIEW = `{ ${AUTHORED} state }`;
const ReviewNode = AuthoredNode.extend({
  state: lowered("pending", "commented", "approved", "changes_requested", "dismissed"),
});

const document = itemQuery(
  "Reviews",
  "pullRequest",
  `{ id reviews(first: 100, after: $after) ${paged(REVIEW)} }`,
  "$after: String",
);
const ALL = { document, path: "repository.pullRequest.reviews", shape: pageOf(ReviewNode) };
const FIRST = { document, path: "repository.pullRequest", shape: z.object({ id: z.string(), reviews: ALL.shape }) };

export function reviews(api: Transport): Reviews {
  const listReviews = async (pull: ItemRef) => askAll(api, ALL, itemAt(api, pull));
  return {
    listReviews,

    async createReview(pull, { sha, body, comments }) {
      const first = await ask(api, FIRST, itemAt(api, pull));
      const before = await askAll(api, ALL, itemAt(api, pull), first.reviews);
      if (before.some((review) => review.isOwn && review.state === "pending")) return "has-draft";

      const threads = comments.map(threadOf);
      const input = { pullRequestId: first.id, commitOID: sha, event: "COMMENT", body: withinLimit(body), threads };
      const result = { path: "pullRequestReview", selection: `pullRequestReview ${REVIEW}`, shape: ReviewNode };
      return append(api, body, {
        before,
        read: () => listReviews(pull),
        add: () => mutate(api, { name: "addPullRequestReview", input, permission: PULLS_WRITE }, result),
      });
    },
  };
}

function threadOf({ path, line, startLine = line, side, body }: LineComment) {
  // GitHub refuses a range of one line.
  return { path, line, side, body: withinLimit(body), ...(startLine < line && { startLine, startSide: side }) };
}
