import type { GitHubClient } from "../client.js";
import type { Comment } from "../operations/comments.js";
import type { Authored } from "../operations/shapes.js";
import { formatItem, type ItemRef } from "../reference.js";
import { continues } from "../split/merge.js";
import { readFirstPart, readLaterPart } from "../split/parts.js";
import { versionPrefix } from "../split/split.js";
import { GitHubError, tolerate } from "../transport/error.js";
import { sameText } from "../transport/writes.js";
import { type Assembly, assemble, type Reader } from "./read.js";

export type Writer = Reader & Pick<GitHubClient, "createComment" | "deleteComment">;

/** A body or a comment as it stood at one moment. */
export interface Standing extends Assembly {
  opening: Authored;
  /** All comments of the item. Empty if nothing needed them. */
  comments: readonly Comment[];
}

export interface Rewrite {
  item: ItemRef;
  series: string;
  parts: readonly string[];
  before: Standing;
  /** Reads the first part again. */
  read(): Promise<Authored | undefined>;
  /** Replaces the first part. */
  write(body: string): Promise<void>;
}

/**
 * Adds the new continuations, then replaces the first part, then deletes the old continuations. Wherever the run
 * dies, readers find one whole version, and running it again finishes the job.
 */
export async function rewrite(github: Writer, { item, series, parts, before, read, write }: Rewrite): Promise<void> {
  const [first = ""] = parts;
  const added = await addContinuations(github, item, parts, before.comments);
  if (!sameText(before.opening.body, first)) {
    // GitHub has no conditional write. Looking again after the slow part leaves a gap of one request.
    if (added.length > 0 && !(await isUnchanged(github, item, before, await read()))) {
      for (const { id } of added) await github.deleteComment(id);
      throw editedMeanwhile(item);
    }
    await write(first);
  }
  for (const { id } of leftovers(before, series, first)) {
    await github.deleteComment(id).catch(tolerate("github.forbidden"));
  }
}

/** Posts those continuations that an earlier, interrupted run has not. */
export async function addContinuations(
  github: Writer,
  item: ItemRef,
  [first = "", ...later]: readonly string[],
  comments: readonly Comment[],
): Promise<Comment[]> {
  const label = readFirstPart(first);
  const present = comments.flatMap((comment) => {
    const part = comment.isOwn ? readLaterPart(comment.body) : undefined;
    return part && label && continues(label, part) ? [part.index] : [];
  });
  const added: Comment[] = [];
  for (const [offset, body] of later.entries()) {
    if (!present.includes(offset + 2)) added.push(await github.createComment(item, body));
  }
  return added;
}

export function editedMeanwhile(item: ItemRef): GitHubError {
  const problem = `Somebody edited ${formatItem(item)} after it was read, so it was left as it is.`;
  return new GitHubError("github.edited-meanwhile", problem, { hint: "Run the command again to start from the edit." });
}

async function isUnchanged(github: Reader, item: ItemRef, before: Standing, now: Authored | undefined) {
  if (!now || !sameText(now.body, before.opening.body)) return false;
  if (before.continuations.length === 0) return true;
  const { text } = await assemble(github, item, now, await github.listComments(item));
  return text === before.text;
}

/** The replaced version's continuations, and those that interrupted runs left. What another text still uses stays. */
function leftovers({ opening, continuations, comments }: Standing, series: string, first: string): Comment[] {
  const others = comments.filter(({ id, isOwn }) => isOwn && id !== opening.id).map(({ body }) => body);
  const inUse = new Set([first, ...others].map((body) => readFirstPart(body)?.version).filter(Boolean));
  return comments.filter((comment) => {
    const version = readLaterPart(comment.body)?.version;
    if (version === undefined || inUse.has(version)) return false;
    return continuations.includes(comment) || (comment.isOwn && version.startsWith(versionPrefix(series)));
  });
}
