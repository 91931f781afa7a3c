import type { Caller } from "../caller.js";
import { notFound } from "../errors.js";
import type { Item } from "../state/item.js";
import type { Label, Repository } from "../state/repository.js";
import type { Account, Node } from "../state/world.js";
import type { Fields } from "./fields.js";
import { refOf } from "./git.js";
import { listItems } from "./listing.js";

/** Finds a node by its id, unless it is in a repository that the token cannot see. */
export function visibleNode<T extends Node>(caller: Caller, id: string, ...types: T["type"][]): T {
  const node = caller.world.node<T>(id, ...types);
  const { repository = node } = node as { repository?: Repository };
  if (repository.type !== "Repository" || caller.sees(repository as Repository)) return node;
  throw notFound(`Could not resolve to a node with the global id of '${id}'`);
}

const Query: Fields<unknown> = {
  viewer: (_, __, { caller }) => ({ ...caller.account, isViewer: true }),
  repository: (_, { owner, name }, { caller }) => caller.repository(`${owner}/${name}`),
  node: (_, { id }, { caller }) => visibleNode(caller, id),
  // graphql-js reports an error in a list at that entry, and keeps the others.
  nodes: (_, { ids }, { caller }) => ids.map((id: string) => errorOr(() => visibleNode(caller, id))),
  user(_, { login }, { world }) {
    const account = world.findAccount(login);
    if (account?.type !== "User") throw notFound(`Could not resolve to a User with the login of '${login}'.`);
    return account;
  },
  rateLimit: (_, __, { world, budget: { limit, used, resetAt }, size }) => ({
    limit,
    used,
    remaining: limit - used,
    resetAt: world.timestamp(resetAt),
    cost: size.cost,
    nodeCount: size.nodes,
  }),
};

const actor: Fields<Account & { isViewer?: boolean }> = {
  // Only `viewer` keeps a bot's suffix.
  login: ({ login, isViewer }) => (isViewer ? login : login.replace(/\[bot\]$/, "")),
  name: () => null,
  url: ({ login }, _, { world }) => `${world.url}/${login}`,
};

const RepositoryFields: Fields<Repository> = {
  description: () => null,
  visibility: ({ isPrivate }) => (isPrivate ? "PRIVATE" : "PUBLIC"),
  isFork: ({ parent }) => parent !== null,
  isEmpty: ({ branches }) => branches.size === 0,
  hasIssuesEnabled: () => true,
  mergeCommitAllowed: ({ mergeMethods }) => mergeMethods.includes("MERGE"),
  squashMergeAllowed: ({ mergeMethods }) => mergeMethods.includes("SQUASH"),
  rebaseMergeAllowed: ({ mergeMethods }) => mergeMethods.includes("REBASE"),
  viewerDefaultMergeMethod: ({ mergeMethods }) => mergeMethods[0],
  viewerPermission: (repository, _, { caller }) =>
    caller.isInstallation ? null : repository.permissionOf(caller.account).toUpperCase(),
  defaultBranchRef: (repository) => refOf(repository, repository.defaultBranch),
  ref: (repository, { qualifiedName }) => refOf(repository, qualifiedName.replace(/^refs\/heads\//, "")),
  object: (repository, { oid, expression }) => repository.findCommit(oid ?? expression),
  issue: (repository, { number }) => findItem(repository, number, "an Issue", "Issue"),
  pullRequest: (repository, { number }) => findItem(repository, number, "a PullRequest", "PullRequest"),
  issueOrPullRequest: (repository, { number }) => findItem(repository, number, "an issue or pull request"),
  issues: (repository, { states, labels, filterBy, orderBy }) =>
    listItems(repository, "issues", { states, labels, ...filterBy }, orderBy),
  pullRequests: (repository, { states, labels, headRefName, baseRefName, orderBy }) =>
    listItems(repository, "pulls", { states, labels, headRefName, baseRefName }, orderBy),
  label: ({ labels }, { name }) => labels.get(name.toLowerCase()),
  labels: ({ labels }, { query }) =>
    [...labels].filter(([key]) => key.includes(query?.toLowerCase() ?? "")).map(([, label]) => label),
};

const LabelFields: Fields<Label> = { color: () => "ededed", description: () => null };

export const rootTypes = { Query, User: actor, Bot: actor, Repository: RepositoryFields, Label: LabelFields };

function findItem(repository: Repository, number: number, noun: string, type?: Item["type"]): Item {
  const item = repository.items.get(number);
  if (item && item.type === (type ?? item.type)) return item;
  throw notFound(`Could not resolve to ${noun} with the number of ${number}.`);
}

function errorOr(find: () => Node): unknown {
  try {
    return find();
  } catch (error) {
    return error;
  }
}
