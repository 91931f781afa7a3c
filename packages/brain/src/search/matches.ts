import { FACETS, FIELDS, facetKey, slotOf } from "./index-format.js";
import type { IndexReader } from "./index-reader.js";
import type { Clause } from "./query.js";

/** Several values of one filter are alternatives, except for labels: an item must carry them all. */
export type Filters = Partial<Record<(typeof FACETS)[number], readonly string[] | undefined>>;

/** One indexed term that a clause matches in one field. */
export interface Match {
  clause: Clause;
  term: string;
  field: number;
  /** The field's boost, lowered for a term that only begins with the clause's. */
  boost: number;
  postings: Uint32Array;
}

export const BM25 = { k: 1.2, b: 1, d: 0.5 };

export function findMatches(index: IndexReader, clauses: readonly Clause[]): Match[] {
  return clauses.flatMap((clause) =>
    FIELDS.flatMap(({ mark, boost }, field) =>
      Array.from(index.lookUp(mark + clause.term, clause.prefix), ([key, postings]) => {
        const term = key.slice(mark.length);
        return { clause, term, field, boost: boost * closeness(clause.term, term), postings };
      }),
    ),
  );
}

/** Tells whether the entry in a slot passes every filter. */
export function slotFilter(index: IndexReader, filters: Filters): (slot: number) => boolean {
  const slotsWith = (key: string): number[] => Array.from(index.lookUp(key).get(key) ?? [], slotOf);
  const required = FACETS.flatMap((facet) => {
    const lists = (filters[facet] ?? []).map((value) => slotsWith(facetKey(facet, value)));
    return facet === "label" || lists.length === 0 ? lists : [lists.flat()];
  }).map((slots) => new Set(slots));
  return (slot) => required.every((slots) => slots.has(slot));
}

/** BM25's inverse document frequency, in the form that MiniSearch uses. */
export function rarity(holders: number, count: number): number {
  return Math.log(1 + (count - holders + 0.5) / (holders + 0.5));
}

/** The weight that MiniSearch gives to a prefix match by default. */
function closeness(typed: string, term: string): number {
  const added = term.length - typed.length;
  return added === 0 ? 1 : (0.375 * term.length) / (term.length + 0.3 * added);
}
