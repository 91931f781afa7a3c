import { usageError } from "@planwerk/core";
import { finishedState } from "../mirror/state.js";
import { blockPicker, type Weights } from "./best-block.js";
import { type Entry, type EntryBlock, type EntryFacts, readEntry } from "./entry.js";
import type { IndexReader } from "./index-reader.js";
import type { IndexOptions } from "./index-update.js";
import { type Filters, findMatches, type Match, rarity, slotFilter } from "./matches.js";
import { withIndex } from "./open-index.js";
import { phraseFinder } from "./phrases.js";
import { type Clause, parseQuery } from "./query.js";
import { rank } from "./rank.js";

export interface SearchOptions extends Filters, IndexOptions {
  /** From 1 to 1,000. Defaults to 10. */
  limit?: number | undefined;
}

export interface Hit extends EntryFacts {
  /** Names the best block, for `showBlocks`. */
  id: string;
  score: number;
  block: Omit<EntryBlock, "text">;
  excerpt: string;
}

export interface SearchResult {
  synced_at: string;
  hits: Hit[];
  /** Files of the mirror that could not be read, and so were not searched. */
  damaged: string[];
}

export interface Shown extends EntryFacts {
  synced_at: string;
  blocks: (EntryBlock & { id: string })[];
}

const MAX_LIMIT = 1000;

/** Ranks the mirror's issues, pull requests and wiki pages. Neither the result nor an error repeats the query. */
export async function searchMirror(mirror: string, query: string, options: SearchOptions = {}): Promise<SearchResult> {
  const { limit = 10 } = options;
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw usageError("brain.bad-limit", "The limit is out of range.", `Give a whole number from 1 to ${MAX_LIMIT}.`);
  }
  const clauses = parseQuery(query);
  const { synced_at } = finishedState(mirror);
  return withIndex(mirror, options, (index) => ({
    synced_at,
    hits: findHits(mirror, index, clauses, options, limit),
    damaged: index.footer.damaged,
  }));
}

/** The redacted text of the block that a hit's id names. The id without its `:N` gives every block of the item. */
export async function showBlocks(mirror: string, id: string, options: IndexOptions = {}): Promise<Shown> {
  const { synced_at } = finishedState(mirror);
  const [, name, position] = /^(.*?)(?::(\d+))?$/s.exec(id) ?? [];
  // The id is compared with the indexed files and never joined into a path.
  const file = await withIndex(mirror, options, (index) =>
    index.strings("files").find((file) => file && (file === name || idOf(file) === name)),
  );
  const entry = file ? readEntry(mirror, file) : undefined;
  const blocks = (entry?.blocks ?? [])
    .map((block, at) => ({ id: `${idOf(file ?? "")}:${at}`, ...block }))
    .filter((_, at) => position === undefined || at === Number(position));
  if (!entry || blocks.length === 0) {
    throw usageError("brain.no-block", "The mirror holds no block with that id.", "Search again and copy a hit's id.");
  }
  return { synced_at, ...entry, blocks };
}

function findHits(mirror: string, index: IndexReader, clauses: Clause[], filters: Filters, limit: number): Hit[] {
  const { footer } = index;
  const files = index.strings("files");
  const read = (slot: number): Entry | undefined => readEntry(mirror, files[slot] ?? "");
  const phrases = phraseFinder(index, clauses, read);

  const matches = withoutBrokenPhrases(findMatches(index, clauses), clauses);
  const corpus = { footer, files, lengths: index.lengths(), allows: slotFilter(index, filters), ...phrases };
  const pickBlock = blockPicker(weightsOf(matches, footer.count));
  return rank(matches, corpus, limit).flatMap(({ slot, score }) => {
    const entry = read(slot);
    if (!entry) return [];
    const { blocks, ...facts } = entry;
    const { position, excerpt } = pickBlock(blocks);
    const { text: _, ...block } = blocks[position] as EntryBlock;
    return [{ id: `${idOf(entry.file)}:${position}`, score, ...facts, block, excerpt }];
  });
}

/** No entry holds a phrase with a word that the index lacks, so none needs to be read for it. */
function withoutBrokenPhrases(matches: Match[], clauses: readonly Clause[]): Match[] {
  const matched = new Set(matches.map(({ clause }) => clause));
  const broken = new Set(clauses.flatMap((clause) => (matched.has(clause) ? [] : (clause.phrase ?? []))));
  return matches.filter(({ clause }) => !broken.has(clause.phrase ?? ""));
}

/** A clause tells as much as the commonest term that it matches. */
function weightsOf(matches: readonly Match[], count: number): Weights {
  const weights = new Map<Clause, number>();
  for (const { clause, postings } of matches) {
    weights.set(clause, Math.min(weights.get(clause) ?? Infinity, rarity(postings.length, count)));
  }
  return weights;
}

/** A wiki page may have any name, and its id is typed into a shell. */
function idOf(file: string): string {
  return file.replace(/[^\w./-]+/g, (run) => Buffer.from(run).toString("hex").replace(/../g, "%$&"));
}
