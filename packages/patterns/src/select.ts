import { BUILT_IN, PATTERN_SEVERITIES, type Pattern } from "./pattern.js";
import { renderPatterns } from "./render.js";
import { LANGUAGES } from "./tags.js";

/** The rendered size of the built-in patterns that one language may bring into a prompt. */
export const BUILT_IN_BYTES = 35_000;

export interface Selection {
  /** Keep the patterns that apply to these technologies; see `detectTags`. Without it, keep all. */
  tags?: readonly string[];
  /** Keep this many, the most severe first. 0 keeps all. */
  maxPatterns?: number;
  /** Hold the built-in patterns to `BUILT_IN_BYTES` for each language in `tags`. For prompts that carry bodies. */
  bounded?: boolean;
}

export interface DroppedPattern {
  name: string;
  source: string;
  reason: "max-patterns" | "size";
}

export function selectPatterns(
  all: readonly Pattern[],
  { tags, maxPatterns = 0, bounded = false }: Selection,
): { patterns: Pattern[]; dropped: DroppedPattern[] } {
  const applying = all.filter(
    ({ applies_when }) => !tags || applies_when.length === 0 || applies_when.some((tag) => tags.includes(tag)),
  );
  let room = bounded && tags ? BUILT_IN_BYTES * languageCount(tags) : Number.POSITIVE_INFINITY;
  const kept = new Set<Pattern>();
  const dropped: DroppedPattern[] = [];

  for (const pattern of applying.toSorted(byWorth)) {
    const { name, source } = pattern;
    const size = source === BUILT_IN ? Buffer.byteLength(`${renderPatterns([pattern])}\n\n`) : 0;
    if (maxPatterns > 0 && kept.size >= maxPatterns) dropped.push({ name, source, reason: "max-patterns" });
    else if (size > room) dropped.push({ name, source, reason: "size" });
    else {
      kept.add(pattern);
      room -= size;
    }
  }
  return { patterns: applying.filter((pattern) => kept.has(pattern)), dropped };
}

/** Severity first. Among equals your own pattern beats a built-in one, and a specific one beats a general one. */
function byWorth(a: Pattern, b: Pattern): number {
  return (
    PATTERN_SEVERITIES.indexOf(a.severity) - PATTERN_SEVERITIES.indexOf(b.severity) ||
    Number(a.source === BUILT_IN) - Number(b.source === BUILT_IN) ||
    Number(a.applies_when.length === 0) - Number(b.applies_when.length === 0)
  );
}

function languageCount(tags: readonly string[]): number {
  return Math.max(1, LANGUAGES.filter(({ tag }) => tags.includes(tag)).length);
}
