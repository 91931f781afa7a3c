import type { Entry } from "./entry.js";
import { FIELDS, facetKey, posting } from "./index-format.js";
import { CHUNK, termsOf } from "./terms.js";

/** Collects the postings of a batch of entries in memory. */
export class Postings {
  readonly byKey = new Map<string, number[]>();
  size = 0;
  /** For each field, the lists that a chunk of text adds to. Most chunks come again, and splitting them is the cost. */
  readonly #listsByChunk = FIELDS.map(() => new Map<string, number[][]>());

  /** Returns the length of each field as MiniSearch counts it: the number of different terms. */
  add(slot: number, entry: Entry): number[] {
    const facets = [
      facetKey("kind", entry.kind),
      ...entry.labels.map((label) => facetKey("label", label)),
      ...(entry.author ? [facetKey("author", entry.author)] : []),
      ...(entry.state ? [facetKey("state", entry.state)] : []),
      // GitHub counts a merged pull request as closed too.
      ...(entry.state === "merged" ? [facetKey("state", "closed")] : []),
    ];
    for (const key of new Set(facets)) this.#list(key).push(posting(slot, 1));
    const texts = { thread: entry.blocks.map(({ text }) => text).join("\n"), title: entry.title };
    return FIELDS.map(({ name, mark }, field) => this.#addField(slot, mark, texts[name], this.#listsByChunk[field]));
  }

  #addField(slot: number, mark: string, text: string, known = new Map<string, number[][]>()): number {
    const frequencies = new Map<number[], number>();
    for (const chunk of text.match(CHUNK) ?? []) {
      let lists = known.get(chunk);
      if (!lists) {
        lists = termsOf(chunk).map((term) => this.#list(mark + term));
        known.set(chunk, lists);
      }
      for (const list of lists) frequencies.set(list, (frequencies.get(list) ?? 0) + 1);
    }
    for (const [list, frequency] of frequencies) list.push(posting(slot, frequency));
    this.size += frequencies.size;
    return frequencies.size;
  }

  #list(key: string): number[] {
    let list = this.byKey.get(key);
    if (!list) {
      list = [];
      this.byKey.set(key, list);
    }
    return list;
  }
}
