import { canonicalHost, defaultHost, type Environment, endpointsOf } from "./host.js";
import { type Actions, actions } from "./operations/actions.js";
import { type Checks, checks } from "./operations/checks.js";
import { type Comments, comments } from "./operations/comments.js";
import { type Issues, issues } from "./operations/issues.js";
import { type Merges, merges } from "./operations/merges.js";
import { type Pulls, pulls } from "./operations/pulls.js";
import { type Relations, relations } from "./operations/relations.js";
import { type Repositories, repositories } from "./operations/repositories.js";
import { type Reviews, reviews } from "./operations/reviews.js";
import { type Threads, threads } from "./operations/threads.js";
import type { RepoRef } from "./reference.js";
import { findToken } from "./token.js";
import { createTransport, type RawRequests, type TransportOptions } from "./transport/index.js";
import { proxyFetch } from "./transport/proxy.js";

/** One GitHub host, as one account sees it. A plain object: take a `Pick` of it, or bring your own. */
export interface GitHubClient
  extends Actions,
    Checks,
    Comments,
    Issues,
    Merges,
    Pulls,
    Relations,
    Repositories,
    Reviews,
    Threads,
    RawRequests {
  host: string;
  /** What git needs to fetch and push: the token, and the address below which it may be sent. */
  gitAuth: { url: string; token: string };
  webUrl(repository: RepoRef): string;
  /** Holds no credentials. */
  cloneUrl(repository: RepoRef): string;
}

export interface ConnectOptions extends TransportOptions {
  /** Usually a reference's `host`. Defaults to `GH_HOST`, then `GITHUB_SERVER_URL`, then github.com. */
  host?: string | undefined;
  env?: Environment | undefined;
  /** Replaces the search for a token. */
  token?: string | undefined;
}

/** Finds the host's addresses and token. It sends no request. */
export async function connectGitHub(options: ConnectOptions = {}): Promise<GitHubClient> {
  const env = options.env ?? process.env;
  const host = canonicalHost(options.host ?? defaultHost(env));
  const endpoints = endpointsOf(host, env);
  const token = options.token ?? (await findToken(host, env));
  const api = createTransport(endpoints, token, { ...options, fetch: options.fetch ?? (await proxyFetch(env)) });
  const webUrl = (repository: RepoRef) => {
    const { owner, repo } = api.at(repository);
    return `${endpoints.serverUrl}/${owner}/${repo}`;
  };
  return {
    host,
    gitAuth: { url: endpoints.serverUrl, token },
    webUrl,
    cloneUrl: (repository) => `${webUrl(repository)}.git`,
    graphql: api.graphql,
    rest: api.rest,
    restPages: api.restPages,
    ...actions(api),
    ...checks(api),
    ...comments(api),
    ...issues(api),
    ...merges(api),
    ...pulls(api),
    ...relations(api),
    ...repositories(api),
    ...reviews(api),
    ...threads(api),
  };
}
