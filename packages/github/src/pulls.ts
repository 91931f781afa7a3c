import * as z from "zod";
import { formatItem, type ItemRef, type RepoRef } from "./reference.js";
import { ACTOR, type Actor, ActorNode, lowered, REPOSITORY, RepositoryNode, repoOf } from "./shapes.js";
import { GitHubError, tolerate } from "./transport/error.js";
import { parseAnswer, type Transport } from "./transport/index.js";

/** It is also a reference to itself, spelled as GitHub spells it. */
export interface PullRequest extends ItemRef {
  /** The GraphQL node id. */
  id: string;
  url: string;
  title: string;
  body: string;
  author: Actor;
  state: "open" | "closed" | "merged";
  isDraft: boolean;
  /** `sha` is where the base branch stood when the pull request was last updated, not the merge base. */
  base: { ref: string; sha: string };
  /** `repository` is null once a fork is deleted. */
  head: { ref: string; sha: string; repository: RepoRef | null };
  isFork: boolean;
  maintainerCanModify: boolean;
  /** The commit that the merge left on the base branch. */
  mergeSha: string | null;
}

export interface Pulls {
  /** A pull request that does not exist, or that the token cannot see, is a usage error. */
  getPull(pull: ItemRef): Promise<PullRequest>;
}

export function pulls(api: Transport): Pulls {
  return {
    async getPull(pull) {
      const answer = await api
        .graphql(
          `query Pull($owner: String!, $repo: String!, $number: Int!) {
            repository(owner: $owner, name: $repo) { pullRequest(number: $number) ${PULL} }
          }`,
          { ...api.at(pull), number: pull.number },
        )
        .catch(tolerate("github.not-found"));
      if (!answer) {
        throw new GitHubError("github.not-found", `There is no pull request ${formatItem(pull)} on ${api.host}.`, {
          hint: "Check the number, that it is not an issue's, and that the token can see the repository.",
          kind: "usage",
        });
      }
      const { repository } = parseAnswer(z.object({ repository: z.object({ pullRequest: PullNode }) }), answer);
      return pullOf(api.host, repository.pullRequest);
    },
  };
}

const PULL = `{
  id number url title body state isDraft isCrossRepository maintainerCanModify
  baseRefName baseRefOid headRefName headRefOid mergeCommit { oid }
  author ${ACTOR} repository ${REPOSITORY} headRepository ${REPOSITORY}
}`;

const PullNode = z.object({
  id: z.string(),
  number: z.number(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  state: lowered("open", "closed", "merged"),
  isDraft: z.boolean(),
  isCrossRepository: z.boolean(),
  maintainerCanModify: z.boolean(),
  baseRefName: z.string(),
  baseRefOid: z.string(),
  headRefName: z.string(),
  headRefOid: z.string(),
  mergeCommit: z.object({ oid: z.string() }).nullable(),
  author: ActorNode,
  repository: RepositoryNode,
  headRepository: RepositoryNode.nullable(),
});

function pullOf(host: string, node: z.output<typeof PullNode>): PullRequest {
  const { id, number, url, title, body, author, state, isDraft, maintainerCanModify, headRepository } = node;
  return {
    ...repoOf(host, node.repository),
    ...{ id, number, url, title, body, author, state, isDraft, maintainerCanModify },
    base: { ref: node.baseRefName, sha: node.baseRefOid },
    head: { ref: node.headRefName, sha: node.headRefOid, repository: headRepository && repoOf(host, headRepository) },
    isFork: node.isCrossRepository,
    mergeSha: node.mergeCommit?.oid ?? null,
  };
}
