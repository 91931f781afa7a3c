import { floorIndex, minBy } from "../collections.js";
import { comparable, type Needle } from "./quote.js";
import { WordIndex } from "./word-index.js";

export interface Match {
  line: number;
  end: number;
}

/** How much text a redaction or an elision may stand for: enough for a private key. */
const LONGEST_GAP = 4096;
/** Most quotes lie this close to the line that the finding names, and are found without an index. */
const NEARBY_LINES = 10;
/** Below this many characters a plain scan is cheaper than an index. */
const SMALL_TEXT = 20_000;

/** The lines of one file, searchable without regard to white space. */
export class Source {
  readonly lines: readonly string[];
  readonly #numbers: readonly number[];
  readonly #text: string;
  /** Where each line starts in the text. */
  readonly #starts: number[] = [];
  readonly #found = new Map<string, Match[]>();
  #index?: WordIndex;

  /** `numbers` gives each line's number when only parts of the file are known. */
  constructor(lines: readonly string[], numbers = lines.map((_, index) => index + 1)) {
    this.lines = lines;
    this.#numbers = numbers;
    const squeezed = lines.map(comparable);
    let length = 0;
    for (const line of squeezed) {
      this.#starts.push(length);
      length += line.length;
    }
    this.#text = squeezed.join("");
  }

  hasLine(line: number): boolean {
    return this.#numbers[floorIndex(this.#numbers, line)] === line;
  }

  /** The match closest to a line. */
  nearest(needle: Needle, line = 1): Match | undefined {
    const index = floorIndex(this.#numbers, line);
    const cost = (match: Match) => distance(match, line) * 2 + Number(match.line !== line);
    const nearby = this.#search(needle, this.#offset(index - NEARBY_LINES), this.#offset(index + NEARBY_LINES + 1));
    return minBy(nearby.length > 0 ? nearby : this.all(needle), cost);
  }

  all(needle: Needle): Match[] {
    const key = needle.parts.join(" ");
    const matches = this.#found.get(key) ?? this.#searchAll(needle);
    this.#found.set(key, matches);
    return matches;
  }

  #searchAll(needle: Needle): Match[] {
    if (this.#text.length > SMALL_TEXT) this.#index ??= new WordIndex(this.lines);
    const candidates = this.#index?.candidates(needle.words);
    // Where even the rarest word is common, one scan beats many small ones.
    if (!candidates || candidates.length * 100 > this.lines.length) return this.#search(needle, 0, this.#text.length);
    const reach = needle.parts[0]?.length ?? 0;
    const matches = candidates.flatMap((index) =>
      this.#search(needle, Math.max(0, this.#offset(index) - reach), this.#offset(index + 1)),
    );
    return [...new Map(matches.map((match) => [match.line, match])).values()];
  }

  /** The matches that start in `[from, to)`, at most one to a line. */
  #search({ parts: [first = "", ...rest] }: Needle, from: number, to: number): Match[] {
    const matches: Match[] = [];
    const window = this.#text.slice(from, to + first.length - 1);
    for (let at = window.indexOf(first); at >= 0; ) {
      const index = floorIndex(this.#starts, from + at);
      const end = this.#follow(rest, from + at + first.length);
      if (end !== undefined) matches.push({ line: this.#numbers[index] ?? 0, end: this.#numberAt(end - 1) });
      at = window.indexOf(first, this.#offset(index + 1) - from);
    }
    return matches;
  }

  /** Where the remaining parts end, if each follows within a gap of the one before. */
  #follow(parts: string[], from: number): number | undefined {
    let position = from;
    for (const part of parts) {
      const gap = this.#text.slice(position, position + LONGEST_GAP + part.length).indexOf(part);
      if (gap < 0) return undefined;
      position += gap + part.length;
    }
    return position;
  }

  #offset(index: number): number {
    return this.#starts[Math.max(0, index)] ?? this.#text.length;
  }

  #numberAt(offset: number): number {
    return this.#numbers[floorIndex(this.#starts, offset)] ?? 0;
  }
}

/** How many lines lie between a match and a line; 0 if the match covers it. */
export function distance(match: Match, line: number): number {
  return Math.max(0, match.line - line, line - match.end);
}
