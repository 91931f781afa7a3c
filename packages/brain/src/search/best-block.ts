import type { EntryBlock } from "./entry.js";
import { type Clause, matchesTerm, spellOut } from "./query.js";
import { CHUNK, termsOf } from "./terms.js";

/** How much each clause tells. */
export type Weights = ReadonlyMap<Clause, number>;

interface Sighting {
  at: number;
  clause: Clause;
}

const EXCERPT = 240;
const LEAD_IN = 40;

/** Makes a function that picks the block with most of a query's weight, and the place in it that has most. */
export function blockPicker(
  weights: Weights,
): (blocks: readonly EntryBlock[]) => { position: number; excerpt: string } {
  const clauses = [...weights.keys()];
  const known = new Map<string, Clause[]>();
  const clausesIn = (chunk: string): Clause[] => {
    let found = known.get(chunk);
    if (!found) {
      const terms = termsOf(chunk);
      found = clauses.filter((clause) => terms.some((term) => matchesTerm(clause, term)));
      known.set(chunk, found);
    }
    return found;
  };
  const sightingsIn = (text: string): Sighting[] => {
    const spelled = clauses.some(({ phrase }) => phrase) ? spellOut(text) : "";
    const sightings: Sighting[] = [];
    for (const { 0: chunk, index } of text.matchAll(CHUNK)) {
      for (const clause of clausesIn(chunk)) {
        const at = index + Math.max(0, chunk.indexOf(clause.term));
        if (!clause.phrase || spelled.includes(clause.phrase)) sightings.push({ at, clause });
      }
    }
    return sightings.sort((a, b) => a.at - b.at);
  };
  const weigh = (sightings: readonly Sighting[]): number => {
    const seen = new Set(sightings.map(({ clause }) => clause));
    return clauses.reduce((sum, clause) => sum + (seen.has(clause) ? (weights.get(clause) ?? 0) : 0), 0);
  };

  return (blocks) => {
    const seen = blocks.map(({ text }, position) => ({ position, text, sightings: sightingsIn(text) }));
    // A hit shows its title anyway, so the title goes last and loses a tie.
    const block = heaviest([...seen.slice(1), ...seen.slice(0, 1)], ({ sightings }) => weigh(sightings));
    const { position = 0, text = "", sightings = [] } = block ?? {};
    const within = ({ at }: Sighting, first: number): Sighting[] =>
      sightings.slice(first, first + EXCERPT / 4).filter((other) => other.at < at + EXCERPT - 2 * LEAD_IN);
    const start = heaviest(sightings, (sighting, first) => weigh(within(sighting, first)));
    return { position, excerpt: excerptAt(text, start?.at ?? 0) };
  };
}

/** The first of the values that weigh most. */
function heaviest<T>(values: readonly T[], weigh: (value: T, position: number) => number): T | undefined {
  const weights = values.map(weigh);
  return values[weights.indexOf(weights.reduce((most, weight) => Math.max(most, weight), 0))];
}

function excerptAt(text: string, at: number): string {
  const start = Math.max(0, Math.min(at - LEAD_IN, text.length - EXCERPT));
  let excerpt = text.slice(start, start + EXCERPT);
  // Each cut drops what is left of a word or of a surrogate pair.
  if (start > 0) excerpt = `…${excerpt.replace(/^\w{1,20}\b|^[\udc00-\udfff]/, "").trimStart()}`;
  if (start + EXCERPT < text.length) excerpt = `${excerpt.replace(/\b\w{1,20}$|[\ud800-\udbff]$/, "").trimEnd()}…`;
  return excerpt.replace(/\s+/g, " ").trim();
}
