import { type Post, type Reaction, reactionContents } from "../state/comment.js";
import type { Fields } from "./fields.js";

/** The fields of everything that has an author and a body. */
export const postFields: Fields<Post> = {
  bodyText: ({ body }) => body,
  publishedAt: ({ createdAt }) => createdAt,
  includesCreatedEdit: ({ lastEditedAt }) => lastEditedAt !== null,
  authorAssociation: associationOf,
  viewerDidAuthor: ({ author }, _, { caller }) => author === caller.account,
  reactions: ({ reactions }, { content }) => reactions.filter((reaction) => !content || reaction.content === content),
  reactionGroups: ({ reactions }, _, { caller }) =>
    reactionContents.map((content) => {
      const users = reactions.flatMap((reaction: Reaction) => (reaction.content === content && reaction.user) || []);
      return { content, users, reactors: users, viewerHasReacted: users.includes(caller.account) };
    }),
};

/** Says nothing reliable of write access, as on GitHub: a private member shows as a contributor, a reader as a member. */
function associationOf({ author, repository }: Post): string {
  if (author === repository.owner) return "OWNER";
  if (author?.type !== "User") return "NONE";
  if (repository.allows(author, "write")) return "CONTRIBUTOR";
  return repository.allows(author, "triage") ? "MEMBER" : "NONE";
}
