import { usageError } from "@planwerk/core";
import { queryTermsOf, wordsOf } from "./terms.js";

/** One term to look for. An item needs to match only one clause of a query. */
export interface Clause {
  term: string;
  /** Whether the term also matches the longer ones that begin with it. */
  prefix?: boolean;
  /** The term counts only in an item that holds this phrase, which is written as `spellOut` writes a text. */
  phrase?: string;
}

const LONGEST_QUERY = 4000;
const PIECE = /["“„]([^"“”]*)["“”](\*?)|[^\s"“”„]+/g;
const STOP_WORDS = new Set(
  `a an and are as at be been but by can could did do does for from had has have how i if in into is it its of on or
   our should so than that the their then there these they this to was we were what when where which while who why
   will with would you`.split(/\s+/),
);

/** Reads words, `word*` and `"a phrase"`. Nothing else is syntax, so any question can be typed as it is. */
export function parseQuery(query: string): Clause[] {
  if (query.length > LONGEST_QUERY) {
    throw usageError("brain.long-query", `A query holds at most ${LONGEST_QUERY} characters.`, "Use fewer words.");
  }
  const all = [...query.matchAll(PIECE)].flatMap(([piece, quoted, star]) =>
    quoted === undefined ? wordClauses(piece) : phraseClauses(quoted, star === "*"),
  );
  if (all.length === 0) {
    throw usageError("brain.empty-query", "The query holds no word.", "Give at least one word to search for.");
  }
  const distinct = [...new Map(all.map((clause) => [JSON.stringify(clause), clause])).values()];
  const telling = distinct.filter(({ term, prefix, phrase }) => prefix || phrase || !STOP_WORDS.has(term));
  return telling.length > 0 ? telling : distinct;
}

export function matchesTerm({ term, prefix }: Clause, candidate: string): boolean {
  return prefix ? candidate.startsWith(term) : candidate === term;
}

/** A text's words with one space around each, so that finding a phrase in it is finding a substring. */
export function spellOut(text: string): string {
  return ` ${wordsOf(text).join(" ")} `;
}

function wordClauses(piece: string): Clause[] {
  const terms = queryTermsOf(piece);
  if (!/\*[.,;:!?)]*$/.test(piece)) return terms.map((term) => ({ term }));
  // The parts of `getUs*` would bring in every item that says "get".
  return beginningClauses(wordsOf(piece));
}

function phraseClauses(quoted: string, prefix: boolean): Clause[] {
  const words = wordsOf(quoted);
  const open = prefix || quoted.endsWith("*");
  const phrase = open ? spellOut(quoted).trimEnd() : spellOut(quoted);
  return (open ? beginningClauses(words) : words.map((term) => ({ term }))).map((clause) => ({ ...clause, phrase }));
}

function beginningClauses(words: string[]): Clause[] {
  return words.map((term, position) => (position === words.length - 1 ? { term, prefix: true } : { term }));
}
