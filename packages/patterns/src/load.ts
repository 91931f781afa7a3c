import { catalogFiles } from "./catalog-files.js";
import { type Layer, readLayer } from "./layer.js";
import { BUILT_IN, nameKey, type Pattern } from "./pattern.js";
import { type FileReader, readerOf } from "./reader.js";
import { type DroppedPattern, type Selection, selectPatterns } from "./select.js";

export const REPOSITORY_PATTERNS = ".planwerk/review_patterns";
export const WIKI_PATTERNS = "review_patterns";

/** The sources, from weakest to strongest, and what to select from them. */
export interface LoadPatternsOptions extends Selection {
  /** `false` leaves the built-in catalog out. */
  builtIn?: boolean;
  /** Files whose `patterns/` folder adds to the catalog. */
  local?: FileReader;
  /** A wiki's files, for its `review_patterns/`. */
  wiki?: FileReader;
  /** A repository's files, for its `.planwerk/review_patterns/`. To judge a change, pass those of its base. */
  repository?: FileReader;
  /** Further sources, each stronger than the one before. See `openPatternSource`. */
  extra?: readonly Layer[];
}

export interface Replacement {
  name: string;
  /** The source whose pattern is gone. */
  source: string;
  /** The source whose pattern took its place. */
  by: string;
}

export interface LoadedPatterns {
  patterns: Pattern[];
  replaced: Replacement[];
  dropped: DroppedPattern[];
  warnings: string[];
}

/** Reads every source, lets a later pattern replace an earlier one of its name, and selects those that apply. */
export async function loadPatterns(options: LoadPatternsOptions = {}): Promise<LoadedPatterns> {
  const byName = new Map<string, Pattern>();
  const replaced: Replacement[] = [];
  const warnings: string[] = [];

  for (const layer of layersOf(options)) {
    const { patterns, faults } = await readLayer(layer);
    warnings.push(...faults.map((fault) => `Patterns (${layer.source}): ${fault}`));
    if (patterns.length === 0 && options.extra?.includes(layer))
      warnings.push(`The source "${layer.source}" holds no patterns.`);
    for (const pattern of patterns) {
      const earlier = byName.get(nameKey(pattern.name));
      if (earlier) replaced.push({ name: earlier.name, source: earlier.source, by: pattern.source });
      byName.set(nameKey(pattern.name), pattern);
    }
  }
  return { ...selectPatterns([...byName.values()], options), replaced, warnings };
}

function* layersOf({ builtIn = true, local, wiki, repository, extra = [] }: LoadPatternsOptions): Iterable<Layer> {
  if (builtIn) yield { source: BUILT_IN, reader: readerOf(catalogFiles()) };
  if (local) yield { source: "./patterns", reader: local, folder: "patterns", mixed: true };
  if (wiki) yield { source: "wiki", reader: wiki, folder: WIKI_PATTERNS, mixed: true };
  if (repository) yield { source: "repository", reader: repository, folder: REPOSITORY_PATTERNS };
  yield* extra;
}
