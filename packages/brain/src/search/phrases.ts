import type { Entry } from "./entry.js";
import { FILTER_RUN } from "./index-format.js";
import type { IndexReader } from "./index-reader.js";
import { type Clause, spellOut } from "./query.js";
import { pairTest } from "./word-pairs.js";

export interface PhraseFinder {
  /** Quick, and now and then true in vain. */
  mayHold(slot: number, phrase: string): boolean;
  /** Reads the entry's file, once for all phrases. */
  holds(slot: number, phrase: string): boolean;
}

export function phraseFinder(
  index: IndexReader,
  clauses: readonly Clause[],
  read: (slot: number) => Entry | undefined,
): PhraseFinder {
  const phrases = [...new Set(clauses.flatMap(({ phrase }) => phrase ?? []))];
  // This leaves out a last word that is only a beginning, since no space follows it.
  const tests = new Map(phrases.map((phrase) => [phrase, pairTest(phrase.split(" ").slice(1, -1))]));
  const runs: ((slot: number) => Uint8Array)[] = [];
  const held = new Map<number, string[]>();
  return {
    mayHold(slot, phrase) {
      const run = Math.floor(slot / FILTER_RUN);
      runs[run] ??= index.filters(run);
      return tests.get(phrase)?.(runs[run](slot)) ?? false;
    },
    holds(slot, phrase) {
      if (!held.has(slot)) held.set(slot, phrasesIn(read(slot), phrases));
      return held.get(slot)?.includes(phrase) ?? false;
    },
  };
}

function phrasesIn(entry: Entry | undefined, phrases: readonly string[]): string[] {
  const texts = entry?.blocks.map(({ text }) => spellOut(text)) ?? [];
  return phrases.filter((phrase) => texts.some((text) => text.includes(phrase)));
}
