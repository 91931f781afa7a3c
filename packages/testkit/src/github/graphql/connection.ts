import { Refusal } from "../errors.js";

export interface Paging {
  first?: number | null;
  last?: number | null;
  after?: string | null;
  before?: string | null;
}

/** A list with an order of its own. Its cursors hold a sort key, so they keep their place when entries move or go. */
export interface Ordered<T> {
  items: readonly T[];
  /** Keys rise along `items`. */
  key(item: T): number[];
}

export function paginate<T>(list: readonly T[] | Ordered<T>, { first, last, after, before }: Paging): object {
  const { items, key } = "items" in list ? list : { items: list, key: undefined };
  const keyAt = (index: number): number[] => key?.(items[index] as T) ?? [index];
  const cursorAt = (index: number): string => Buffer.from(`cursor:${keyAt(index)}`).toString("base64");

  let start = after ? firstIndex(items.length, (index) => compareKeys(keyAt(index), decode(after)) > 0) : 0;
  let end = before ? firstIndex(items.length, (index) => compareKeys(keyAt(index), decode(before)) >= 0) : items.length;
  if (last != null) start = Math.max(start, end - last);
  else end = Math.min(end, start + (first ?? 0));

  const nodes = items.slice(start, end);
  return {
    totalCount: items.length,
    nodes,
    get edges() {
      return nodes.map((node, index) => ({ node, cursor: cursorAt(start + index) }));
    },
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < items.length,
      startCursor: nodes.length > 0 ? cursorAt(start) : null,
      endCursor: nodes.length > 0 ? cursorAt(end - 1) : null,
    },
  };
}

export function ordered<T>(items: readonly T[], key: (item: T) => number[]): Ordered<T> {
  const keyed = items.map((item) => ({ item, key: key(item) })).sort((a, b) => compareKeys(a.key, b.key));
  return { items: keyed.map(({ item }) => item), key };
}

function compareKeys(a: number[], b: number[]): number {
  return (a[0] ?? 0) - (b[0] ?? 0) || (a[1] ?? 0) - (b[1] ?? 0);
}

function decode(cursor: string): number[] {
  const key = /^cursor:([-\d,]+)$/.exec(Buffer.from(cursor, "base64").toString())?.[1];
  if (!key) throw new Refusal(200, "INVALID_CURSOR_ARGUMENTS", `\`${cursor}\` does not appear to be a valid cursor.`);
  return key.split(",").map(Number);
}

function firstIndex(length: number, isPast: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
