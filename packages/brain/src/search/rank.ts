import MiniSearch, { type AsPlainObject, type Query } from "minisearch";
import { FIELDS, frequencyOf, slotOf } from "./index-format.js";
import { BM25, type Match, rarity } from "./matches.js";
import { byScore, type Corpus, shortlist } from "./shortlist.js";

/** The best entries for a query, scored by a MiniSearch that holds only the query's terms and the likeliest entries. */
export function rank(matches: readonly Match[], corpus: Corpus, limit: number): { slot: number; score: number }[] {
  const slots = shortlist(matches, corpus, limit);
  if (slots.length === 0) return [];
  const chosen = new Uint8Array(corpus.files.length);
  for (const slot of slots) chosen[slot] = 1;

  const terms = new Map<string, Record<number, Record<number, number>>>();
  const queries = matches.flatMap(({ clause: { phrase }, term, field, boost, postings }): Query[] => {
    const kept = keep(postings, chosen);
    if (kept.length === 0) return [];
    terms.set(term, { ...terms.get(term), [field]: Object.fromEntries(kept) });
    // MiniSearch takes a term's rarity from the postings that it was given. This puts the true one back.
    const { count } = corpus.footer;
    const boostTerm = (): number => (boost * rarity(postings.length, count)) / rarity(kept.length, count);
    const boostDocument = (slot: number): number => (!phrase || corpus.holds(slot, phrase) ? 1 : 0);
    return [{ queries: [term], fields: [FIELDS[field]?.name ?? ""], boostTerm, boostDocument }];
  });

  const engine = MiniSearch.loadJS(partialIndex(slots, [...terms], corpus), {
    fields: FIELDS.map(({ name }) => name),
    tokenize: (term) => [term],
    processTerm: (term) => term,
  });
  // MiniSearch multiplies a score by the number of terms matched, which favours long threads.
  return engine
    .search({ combineWith: "OR", queries }, { bm25: BM25 })
    .map(({ id, score, queryTerms }) => ({ slot: id, score: score / queryTerms.length }))
    .sort((a, b) => byScore(a, b, corpus));
}

function keep(postings: Uint32Array, chosen: Uint8Array): [slot: number, frequency: number][] {
  const kept: [number, number][] = [];
  for (let at = 0; at < postings.length; at++) {
    const slot = slotOf(postings[at] as number);
    if (chosen[slot]) kept.push([slot, frequencyOf(postings[at] as number)]);
  }
  return kept;
}

function partialIndex(
  slots: number[],
  index: AsPlainObject["index"],
  { footer, files, lengths }: Corpus,
): AsPlainObject {
  const lengthsOf = (slot: number): number[] => FIELDS.map((_, field) => lengths[slot * FIELDS.length + field] ?? 0);
  return {
    serializationVersion: 2,
    documentCount: footer.count,
    nextId: files.length,
    documentIds: Object.fromEntries(slots.map((slot) => [slot, slot])),
    fieldIds: Object.fromEntries(FIELDS.map(({ name }, field) => [name, field])),
    fieldLength: Object.fromEntries(slots.map((slot) => [slot, lengthsOf(slot)])),
    averageFieldLength: footer.totals.map((total) => total / footer.count),
    storedFields: {},
    index,
  };
}
