import { basename } from "node:path";
import { usageError } from "@planwerk/core";
import { findRepository, snapshot, treeAt } from "@planwerk/git";
import { directoryReader, type FileReader, nameKey, type Pattern } from "@planwerk/patterns";
import { type KnowledgeOptions, loadKnowledge } from "../stages/knowledge.js";
import { type KnowledgeRecord, recordKnowledge } from "../stages/knowledge-record.js";
import type { Surroundings } from "../stages/services.js";

export interface ListOptions extends KnowledgeOptions {
  /** Lists the patterns of every technology, found here or not. */
  all?: boolean;
}

export interface PatternList extends Omit<KnowledgeRecord, "patterns"> {
  /** The technologies found. */
  tags: string[];
  patterns: Pattern[];
  warnings: string[];
}

/** The patterns that apply to the files in a checkout or a plain directory, as they are on disk. */
export async function listPatterns(
  directory: string,
  { all, ...options }: ListOptions = {},
  surroundings: Surroundings = {},
): Promise<PatternList> {
  const { files, dispose } = await filesOnDisk(directory, surroundings);
  try {
    const knowledge = await loadKnowledge({ base: files, everyTechnology: all }, options, surroundings);
    const { tags, patterns, warnings } = knowledge;
    return { tags, ...recordKnowledge(knowledge), patterns, warnings };
  } finally {
    await dispose?.();
  }
}

/** The pattern with this name or file name, in any letter case. A folder tells equal file names apart. */
export function findPattern(patterns: readonly Pattern[], typed: string): Pattern {
  const key = nameKey(typed.trim());
  const named = patterns.find(({ name }) => nameKey(name) === key);
  const filed = patterns.filter(({ path }) => nameKey(basename(path, ".md")) === basename(key, ".md"));
  const placed = filed.filter(({ path }) => `/${nameKey(path)}`.includes(`/${key}`));
  const found = named ?? [filed, placed].find((matches) => matches.length === 1)?.[0];
  if (found) return found;

  const near = [...new Set([...filed, ...patterns.filter(({ name }) => nameKey(name).includes(key))])].slice(0, 5);
  const hint =
    near.length > 0
      ? `Did you mean ${near.map(({ name }) => `"${name}"`).join(" or ")}?`
      : "`planwerk patterns list --all` shows the names.";
  throw usageError("patterns.unknown", `There is no pattern named "${typed}".`, hint);
}

/** Git knows which files are ignored, so in a checkout it does the listing. */
async function filesOnDisk(
  directory: string,
  { env, signal }: Surroundings,
): Promise<{ files: FileReader; dispose?(): Promise<void> }> {
  const checkout = await findRepository(directory, { env, signal });
  if (!checkout) return { files: directoryReader(directory) };
  const { repository, tree, dispose } = await snapshot(checkout);
  return { files: treeAt(repository, tree), dispose };
}
