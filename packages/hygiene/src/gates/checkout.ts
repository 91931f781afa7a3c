import { append, groupBy } from "../collections.js";
import { type Diff, type DiffFile, filesOf } from "../diff.js";
import { messageOf } from "../error.js";
import { isInsideCheckout } from "../read/path.js";
import type { Side } from "../schema.js";
import type { Needle } from "./quote.js";
import { type Match, Source } from "./source.js";
import { WordIndex } from "./word-index.js";

type Content = string | null | undefined;

/**
 * Returns a file's text, or nothing if there is no such file. It is called at most once per path and side, only with
 * relative paths that stay inside the checkout. A reader of a real folder must not follow symlinks out of it.
 */
export type ReadFile = (path: string, side: Side) => Content | Promise<Content>;

export interface CheckoutOptions {
  diff?: Diff;
  /** Without it, only the lines that the diff shows can ground a quote. */
  readFile?: ReadFile;
  signal?: AbortSignal;
}

const READS_AT_ONCE = 8;

/** The code under review, as far as the diff and the reader show it. Each file is read and prepared once. */
export class Checkout {
  /** Reads that threw for another reason than a missing file. */
  readonly warnings: string[] = [];
  readonly #options: CheckoutOptions;
  readonly #files: readonly DiffFile[];
  readonly #changed: Map<string, DiffFile[]>;
  readonly #byName: Map<string, DiffFile[]>;
  readonly #sources = new Map<string, Promise<Source | undefined>>();
  readonly #shown = new Map<string, Source>();
  #index?: Promise<{ paths: string[]; words: WordIndex }>;

  constructor(options: CheckoutOptions) {
    this.#options = options;
    this.#files = filesOf(options.diff ?? []);
    // A file that became a symlink appears twice: deleted, then added.
    this.#changed = groupBy(this.#files, (file) => file.path);
    this.#byName = groupBy(this.#files, (file) => baseName(file.path));
    for (const file of this.#files) {
      if (file.status === "renamed") append(this.#byName, baseName(file.oldPath), file);
    }
  }

  isOutsideDiff(path: string): boolean {
    return this.#options.diff !== undefined && !this.#changed.has(path);
  }

  /** Whether the change deleted one of these lines of the base. */
  deletes(path: string, { line, end }: Match): boolean {
    const hunks = this.#changed.get(path)?.[0]?.hunks ?? [];
    return hunks
      .filter((hunk) => hunk.oldStart <= end && line < hunk.oldStart + hunk.oldLines)
      .some((hunk) =>
        hunk.lines.some(({ kind, oldLine = 0 }) => kind === "deleted" && line <= oldLine && oldLine <= end),
      );
  }

  /** The file that a name means: itself, or the one changed file that it names with more, fewer or former folders. */
  async resolve(name: string): Promise<string> {
    if (this.#changed.has(name) || (await this.read(name, "head"))) return name;
    const fits = (path: string) => `/${path}`.endsWith(`/${name}`) || name.endsWith(`/${path}`);
    const files = (this.#byName.get(baseName(name)) ?? []).filter((file) => fits(file.path) || fits(file.oldPath));
    const [only, another] = new Set(files.map((file) => file.path));
    return only !== undefined && another === undefined ? only : name;
  }

  async head(path: string): Promise<Source | undefined> {
    return (await this.read(path, "head")) ?? this.shown(path, "head");
  }

  /** A whole file from the reader. `path` is its name after the change. */
  read(path: string, side: Side): Promise<Source | undefined> {
    const key = `${side}:${path}`;
    const source = this.#sources.get(key) ?? this.#load(path, side);
    this.#sources.set(key, source);
    return source;
  }

  /** The lines of a file that the diff shows. */
  shown(path: string, side: Side): Source | undefined {
    const key = `${side}:${path}`;
    const files = this.#changed.get(path);
    if (files && !this.#shown.has(key)) {
      const number = side === "head" ? "newLine" : "oldLine";
      const lines = files.flatMap((file) => file.hunks.flatMap((hunk) => hunk.lines.filter((line) => line[number])));
      const texts = lines.map((line) => line.text);
      const numbers = lines.map((line) => line[number] ?? 0);
      this.#shown.set(key, new Source(texts, numbers));
    }
    return this.#shown.get(key);
  }

  /** Reads several files side by side, for a reader that has latency. */
  async prefetch(paths: Iterable<string>): Promise<void> {
    const queue = new Set(paths).values();
    const work = async () => {
      for (const path of queue) await this.read(path, "head");
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, work));
  }

  /** The changed files that can hold the needle, judged by its rarest word. */
  async changedFilesFor(needle: Needle): Promise<string[]> {
    this.#index ??= this.#indexChangedFiles();
    const { paths, words } = await this.#index;
    return words.candidates(needle.words)?.map((position) => paths[position] ?? "") ?? paths;
  }

  async #indexChangedFiles(): Promise<{ paths: string[]; words: WordIndex }> {
    const paths = [...this.#changed.keys()];
    await this.prefetch(paths);
    const sources = await Promise.all(paths.map((path) => this.head(path)));
    return { paths, words: new WordIndex(sources.map((source) => source?.lines.join("\n") ?? "")) };
  }

  async #load(path: string, side: Side): Promise<Source | undefined> {
    const { readFile, signal } = this.#options;
    signal?.throwIfAborted();
    const file = this.#changed.get(path)?.at(side === "head" ? -1 : 0);
    const name = side === "base" && file ? file.oldPath : path;
    const absent = file?.status === (side === "head" ? "deleted" : "added");
    const unchanged = side === "base" && this.isOutsideDiff(path);
    if (!isInsideCheckout(name) || absent || unchanged || (file && file.kind !== "text")) return undefined;
    try {
      const content = await readFile?.(name, side);
      return content === undefined || content === null ? undefined : new Source(String(content).split("\n"));
    } catch (error) {
      signal?.throwIfAborted();
      const missing = /^E(?:NOENT|ISDIR|NOTDIR)$/.test(String((error as { code?: unknown } | undefined)?.code));
      if (!missing) this.warnings.push(`${name} could not be read at ${side}: ${messageOf(error)}`);
      return undefined;
    }
  }
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
