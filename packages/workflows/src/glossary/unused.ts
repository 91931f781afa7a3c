import type { TreeReader } from "@planwerk/git";
import { pack } from "../stages/parts.js";

const BYTES_AT_ONCE = 16 * 2 ** 20;

/** The terms that no file holds in any spelling. The tree is read once, where a search for each would read it for each. */
export async function unusedTerms(files: TreeReader, terms: readonly string[]): Promise<Set<string>> {
  const unused = new Set(terms);
  const entries = (await files.list()).filter(({ size }) => size <= BYTES_AT_ONCE);
  const pieces = entries.map(({ path, size }) => ({ path, bytes: size + path.length }));
  for (const batch of pack([pieces], BYTES_AT_ONCE)) {
    if (unused.size === 0) break;
    const text = (await Promise.all(batch.map(({ path }) => files.read(path)))).join("\n").toLowerCase();
    for (const term of unused) if (spellings(term).some((spelling) => text.includes(spelling))) unused.delete(term);
  }
  return unused;
}

/** "Line item" may be in the code only as `LineItem` or `line_item`. */
function spellings(term: string): string[] {
  const words = term
    .toLowerCase()
    .replace(/\(.*\)$/, "")
    .split(/[\s_-]+/)
    .filter(Boolean);
  return words.length > 0 ? [" ", "", "_", "-"].map((joint) => words.join(joint)) : [term.toLowerCase()];
}
