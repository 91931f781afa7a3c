import { unimplemented } from "../errors.js";
import type { Item } from "../state/item.js";
import type { Repository } from "../state/repository.js";
import { type Ordered, ordered } from "./connection.js";

export interface Order {
  field: string;
  direction: "ASC" | "DESC";
}

export interface Filter {
  states?: string[] | null;
  /** Any one of them is enough. */
  labels?: string[] | null;
  /** Inclusive. */
  since?: string | null;
  createdBy?: string | null;
  headRefName?: string | null;
  baseRefName?: string | null;
}

const sortKeys: Record<string, (item: Item) => number> = {
  CREATED_AT: (item) => Date.parse(item.createdAt),
  UPDATED_AT: (item) => Date.parse(item.updatedAt),
  COMMENTS: (item) => item.comments.length,
};

const listings = new WeakMap<Repository, { revision: number; byQuery: Map<string, Ordered<Item>> }>();

/** A sorted listing is kept until something changes, so that paging through it does not sort it each time. */
export function listItems(
  repository: Repository,
  kind: "issues" | "pulls" | "items",
  filter: Filter,
  order?: Order | null,
): Ordered<Item> {
  const { revision } = repository.world;
  const known = listings.get(repository);
  const { byQuery } = known?.revision === revision ? known : { byQuery: new Map<string, Ordered<Item>>() };
  listings.set(repository, { revision, byQuery });

  const query = JSON.stringify([kind, filter, order]);
  const sortKey = sortKeys[order?.field ?? "CREATED_AT"];
  if (!sortKey) throw unimplemented(`the order ${order?.field}`);
  const sign = order?.direction === "DESC" ? -1 : 1;
  const listing =
    byQuery.get(query) ??
    ordered([...repository[kind].values()].filter(matcher(filter)), (item) => [
      sign * sortKey(item),
      sign * item.number,
    ]);
  byQuery.set(query, listing);
  return listing;
}

function matcher({
  states,
  labels,
  since,
  createdBy,
  headRefName,
  baseRefName,
  ...rest
}: Filter): (item: Item) => boolean {
  const [unknown] = Object.entries(rest).find(([, value]) => value) ?? [];
  if (unknown) throw unimplemented(`the filter ${unknown}`);
  const earliest = since ? Date.parse(since) : undefined;
  return (item: Item & Pick<Filter, "headRefName" | "baseRefName">) =>
    (!states || states.includes(item.state)) &&
    (!labels || labels.some((name) => item.labels.some((label) => label.name.toLowerCase() === name.toLowerCase()))) &&
    (earliest === undefined || Date.parse(item.updatedAt) >= earliest) &&
    (!createdBy || item.author?.login === createdBy) &&
    (!headRefName || item.headRefName === headRefName) &&
    (!baseRefName || item.baseRefName === baseRefName);
}
