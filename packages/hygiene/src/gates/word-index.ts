import { minBy } from "../collections.js";

const CHARACTERS_PER_BUCKET = 8;

/**
 * Which of many texts hold a word. Words are kept as hashes in chained buckets, because a string and a list for each
 * word of a large change cost more than all the other stages together. A collision only adds a candidate.
 */
export class WordIndex {
  readonly #mask: number;
  /** Per bucket: its latest entry, counted from 1, and its number of entries. */
  readonly #latest: Int32Array;
  readonly #sizes: Int32Array;
  /** Per entry: its text, and the entry before it in its bucket. */
  readonly #texts: number[] = [-1];
  readonly #previous: number[] = [0];

  constructor(texts: readonly string[]) {
    const length = texts.reduce((sum, text) => sum + text.length, 0);
    this.#mask = 2 ** Math.ceil(Math.log2(length / CHARACTERS_PER_BUCKET + 2)) - 1;
    this.#latest = new Int32Array(this.#mask + 1);
    this.#sizes = new Int32Array(this.#mask + 1);
    for (const [position, text] of texts.entries()) hashWords(text, (hash) => this.#add(hash & this.#mask, position));
  }

  /** The positions of the texts that may hold all of these words, or nothing if there is no word to go by. */
  candidates(words: string): number[] | undefined {
    const buckets: number[] = [];
    hashWords(words, (hash) => buckets.push(hash & this.#mask));
    const rarest = minBy(buckets, (bucket) => this.#sizes[bucket] ?? 0);
    if (rarest === undefined) return undefined;
    const positions: number[] = [];
    for (let entry = this.#latest[rarest]; entry; entry = this.#previous[entry])
      positions.push(this.#texts[entry] ?? 0);
    return positions.reverse();
  }

  #add(bucket: number, position: number): void {
    const latest = this.#latest[bucket] ?? 0;
    if (this.#texts[latest] === position) return;
    this.#texts.push(position);
    this.#latest[bucket] = this.#previous.push(latest) - 1;
    this.#sizes[bucket] = (this.#sizes[bucket] ?? 0) + 1;
  }
}

const IN_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));

function hashWords(text: string, visit: (hash: number) => void): void {
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < 128 && IN_WORD[code]) hash = Math.imul(hash ^ code, 0x01000193) ^ (hash >>> 15);
    else if (hash !== 0) {
      visit(hash);
      hash = 0;
    }
  }
  if (hash !== 0) visit(hash);
}
