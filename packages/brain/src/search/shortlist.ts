import { FIELDS, type Footer, frequencyOf, slotOf } from "./index-format.js";
import { BM25, type Match, rarity } from "./matches.js";
import type { PhraseFinder } from "./phrases.js";

export interface Corpus extends PhraseFinder {
  footer: Footer;
  files: string[];
  lengths: Uint32Array;
  allows(slot: number): boolean;
}

interface Candidate {
  slot: number;
  score: number;
}

/**
 * The slots of the `size` entries that score best. It sums BM25 straight over the postings, because handing MiniSearch
 * every entry that holds a common word would take longer than all the rest of a search.
 */
export function shortlist(matches: readonly Match[], corpus: Corpus, size: number): number[] {
  const inPhrase = (phrase?: string): Match[] => matches.filter(({ clause }) => clause.phrase === phrase);
  const plain = sumScores(inPhrase(undefined), corpus);
  const phrases = [...new Set(matches.flatMap(({ clause }) => clause.phrase ?? []))].map((phrase) => ({
    phrase,
    scores: phraseScores(inPhrase(phrase), corpus),
  }));
  const best: Candidate[] = [];
  const floor = (): number => best[size - 1]?.score ?? Number.MIN_VALUE;
  const offer = (candidate: Candidate): void => {
    if (candidate.score < floor()) return;
    best.splice(best.findLastIndex((other) => byScore(other, candidate, corpus) < 0) + 1, 0, candidate);
    best.splice(size);
  };

  // The index has no positions, so a phrase is confirmed in the entry's file, and only while it can still matter.
  const hopeful: Candidate[] = [];
  let lowest = floor();
  for (let slot = 0; slot < plain.length; slot++) {
    const score = plain[slot] as number;
    const extra = phrases.length > 0 ? phrases.reduce((sum, { scores }) => sum + (scores[slot] as number), 0) : 0;
    if (score + extra < lowest || !corpus.allows(slot)) continue;
    if (extra > 0) hopeful.push({ slot, score: score + extra });
    else offer({ slot, score });
    lowest = floor();
  }
  for (const { slot, score: atMost } of hopeful.sort((a, b) => b.score - a.score)) {
    if (atMost < floor()) break;
    const scoreWith = (some: typeof phrases): number =>
      some.reduce((sum, { scores }) => sum + (scores[slot] as number), plain[slot] as number);
    const possible = phrases.filter(({ phrase, scores }) => scores[slot] && corpus.mayHold(slot, phrase));
    if (scoreWith(possible) < floor()) continue;
    offer({ slot, score: scoreWith(possible.filter(({ phrase }) => corpus.holds(slot, phrase))) });
  }
  return best.map(({ slot }) => slot);
}

/** Best first. Equal scores put the higher number first, so the order does not depend on how the index was built. */
export function byScore(a: Candidate, b: Candidate, { files }: Corpus): number {
  if (a.score !== b.score) return b.score - a.score;
  const [first = "", second = ""] = [files[a.slot], files[b.slot]];
  return second.length - first.length || (first < second ? 1 : -1);
}

function sumScores(matches: readonly Match[], { footer, files, lengths }: Corpus): Float64Array {
  const { k, b, d } = BM25;
  const scores = new Float64Array(files.length);
  const fields = FIELDS.length;
  for (const { postings, field, boost } of matches) {
    const weight = boost * rarity(postings.length, footer.count);
    const perTerm = (k * b * footer.count) / (footer.totals[field] as number);
    for (let at = 0; at < postings.length; at++) {
      const slot = slotOf(postings[at] as number);
      const frequency = frequencyOf(postings[at] as number);
      const damping = k * (1 - b) + perTerm * (lengths[slot * fields + field] as number);
      scores[slot] = (scores[slot] as number) + weight * (d + (frequency * (k + 1)) / (frequency + damping));
    }
  }
  return scores;
}

/** What a phrase would add to each entry that has all of its words somewhere. */
function phraseScores(matches: readonly Match[], corpus: Corpus): Float64Array {
  const clauses = new Set(matches.map(({ clause }) => clause));
  const words = [...clauses].map((word) =>
    sumScores(
      matches.filter(({ clause }) => clause === word),
      corpus,
    ),
  );
  return words.reduce((sum, word) => sum.map((score, slot) => (score && word[slot] ? score + word[slot] : 0)));
}
