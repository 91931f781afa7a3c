import type { Caller } from "../caller.js";
import { notFound, unprocessable } from "../errors.js";
import { json, type Reply } from "../exchange.js";
import type { Args } from "../graphql/fields.js";
import type { Pull } from "../state/pull.js";
import type { Repository } from "../state/repository.js";
import type { Account } from "../state/world.js";
import type { Downloads } from "./downloads.js";

export interface Call {
  caller: Caller;
  /** The one that the path names. */
  repository: Repository;
  url: URL;
  downloads: Downloads;
}

/** Handlers by `METHOD /path`, spelled as in GitHub's OpenAPI description. Each gets the checked parameters. */
export type Routes = Record<string, (parameters: Args, call: Call) => Reply>;

/** One page of a list, with its `Link` header. `key` names the list in an answer that also has a count. */
export function page<T>(
  items: readonly T[],
  parameters: Args,
  url: URL,
  shape: (item: T) => object,
  key?: string,
): Reply {
  const size = Math.min(parameters.per_page ?? 30, 100);
  const number = parameters.page ?? 1;
  if (number * size >= 10_000) {
    throw unprocessable("Pagination with the page parameter is not supported for large datasets");
  }
  const entries = items.slice((number - 1) * size, number * size).map(shape);
  const next = new URL(url);
  next.searchParams.set("page", number + 1);
  const headers: Record<string, string> = number * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return json(200, key ? { total_count: items.length, [key]: entries } : entries, headers);
}

export function userShape(account: Account | null): object {
  return { login: account?.login ?? "ghost", type: account?.type ?? "User" };
}

export function pullAt({ items }: Repository, number: number): Pull {
  const item = items.get(number);
  if (item?.type !== "PullRequest") throw notFound("Not Found");
  return item;
}
