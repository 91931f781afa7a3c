import { posix } from "node:path";
import { redact, usageError } from "@planwerk/core";
import { type PatternContent, readLayer, WIKI_PATTERNS, type Wiki } from "@planwerk/patterns";
import { readPages } from "../stages/wiki-pages.js";

export interface WikiPattern extends Pick<PatternContent, "name" | "severity"> {
  /** Its path under `review_patterns/`, without `.md`. */
  stem: string;
  text: string;
}

/** The wiki's pages that load as patterns. The others are named to `warn`. No secret leaves the wiki for a commit. */
export async function wikiPatterns({ files }: Wiki, warn: (message: string) => void): Promise<WikiPattern[]> {
  const { patterns, faults } = await readLayer({ source: "wiki", reader: files, folder: WIKI_PATTERNS });
  faults.forEach(warn);
  const pages = await readPages(files, () => {});
  return patterns.flatMap(({ name, severity, path }) => {
    const page = pages.get(path);
    if (page === undefined) return [];
    if (redact(path) !== path) {
      warn(`${redact(path)} was skipped: its name looks like a secret.`);
      return [];
    }
    const text = redact(page);
    if (text !== page) warn(`${path} holds what looks like a secret, which its copy leaves out.`);
    return { name, severity, text, stem: path.slice(WIKI_PATTERNS.length + 1, -".md".length) };
  });
}

/** The patterns with these stems, in any letter case and with or without `.md`. An unknown one is a usage error. */
export function patternsNamed(patterns: readonly WikiPattern[], stems: readonly string[]): WikiPattern[] {
  const chosen = stems.map((typed) => {
    const wanted = posix.normalize(typed.trim().toLowerCase()).replace(/^review_patterns\/|\.md$/g, "");
    const found = patterns.find(({ stem }) => stem.toLowerCase() === wanted);
    if (found) return found;
    const hint = patterns.length > 0 ? `It has: ${patterns.map(({ stem }) => stem).join(", ")}.` : "It has none.";
    throw usageError("extract.no-pattern", `The wiki has no pattern ${typed}.`, hint);
  });
  return [...new Set(chosen)];
}

const CATEGORY = /^(?:[-*+] )?(?:\*\*|__)?category(?:\*\*|__)? ?:.*$/im;

/** The text with `review` as its category, and every other byte as it was. */
export function asCatalogPattern(text: string): string {
  const line = "**Category**: review";
  const bodyStart = text.search(/^## /m);
  const head = bodyStart < 0 ? text : text.slice(0, bodyStart);
  if (CATEGORY.test(head)) return text.replace(CATEGORY, line);
  return text.replace(/^.*review.pattern.*:.*$\n*/im, (title) => `${title.trimEnd()}\n\n${line}\n`);
}
