/** Most severe first. */
export const PATTERN_SEVERITIES = ["BLOCKING", "CRITICAL", "WARNING", "INFO"] as const;

export type PatternSeverity = (typeof PATTERN_SEVERITIES)[number];

/** What a pattern file says. A header that the file leaves out is empty. */
export interface PatternContent {
  name: string;
  review_area: string;
  detection_hint: string;
  severity: PatternSeverity;
  category: string;
  /** Technology tags, of which one is enough. None means always. */
  applies_when: string[];
  sources: Citation[];
  body: string;
}

export interface Citation {
  title: string;
  url?: string;
}

export interface Pattern extends PatternContent {
  /** Where it came from: `built-in`, `./patterns`, `wiki`, `repository`, or an extra source as it was given. */
  source: string;
  /** Its file in that source. */
  path: string;
}

export const BUILT_IN = "built-in";

/** Patterns with the same key are one pattern. */
export function nameKey(name: string): string {
  return name.normalize("NFC").toLowerCase();
}
