import { openPatternSource, readLayer, type SourceOptions } from "@planwerk/patterns";

export interface PatternCheck {
  /** The names of the patterns that load. */
  patterns: string[];
  /** Files that are skipped, or read otherwise than meant. */
  faults: string[];
  advice: string[];
}

/** Reads a directory, a file or a remote source as a review would, and says what its author should mend. */
export async function checkPatterns(source: string, options: SourceOptions = {}): Promise<PatternCheck> {
  const layer = await openPatternSource(source, options);
  const { patterns, faults, advice } = await readLayer(layer);
  if (patterns.length === 0 && faults.length === 0) faults.push(`The source "${layer.source}" holds no patterns.`);
  return { patterns: patterns.map(({ name }) => name), faults, advice };
}
