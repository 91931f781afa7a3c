import { usageError } from "@planwerk/core";
import { type ChangedPath, changedPaths, diffBetween } from "@planwerk/git";
import { type DiffFile, type FileRecord, parseDiff } from "@planwerk/hygiene";
import type { Change } from "./change.js";
import { exclusionsFor } from "./exclusions.js";

const MAX_FILES = 10_000;
const MAX_DIFF_MB = 32;

export interface ChangeContent {
  /** Every changed file. */
  changed: ChangedPath[];
  /** The files that a model should read. */
  diff: DiffFile[];
  excluded: FileRecord[];
}

/** Sorts a change's files into those to review and those to list, and parses the diff of the former. */
export async function readChange(
  { repository, base, head, rulesRef }: Change,
  ignore: readonly string[] = [],
): Promise<ChangeContent> {
  const changed = await changedPaths(repository, base, head);
  const paths = changed.flatMap(({ path, oldPath }) => [path, oldPath]);
  const whyExcluded = await exclusionsFor(repository, paths, { ref: rulesRef, ignore });

  const wanted: ChangedPath[] = [];
  const excluded: FileRecord[] = [];
  for (const file of changed) {
    // Moving source into an excluded folder must not hide it.
    const reason = whyExcluded(file.oldPath) && whyExcluded(file.path);
    if (reason) excluded.push({ path: file.path, status: "excluded", reason });
    else wanted.push(file);
  }
  if (wanted.length > MAX_FILES) throw tooLarge(`${wanted.length} files, and the limit is ${MAX_FILES}`);

  const text = await diffBetween(repository, base, head, excluded.length > 0 ? wanted : undefined);
  if (text.length > MAX_DIFF_MB * 2 ** 20) throw tooLarge(`a diff of more than ${MAX_DIFF_MB} MB`);

  const files = parseDiff(text);
  const binaries = files.filter((file) => file.kind === "binary");
  return {
    changed,
    diff: files.filter((file) => file.kind !== "binary"),
    excluded: [...excluded, ...binaries.map(({ path }) => ({ path, status: "excluded" as const, reason: "binary" }))],
  };
}

function tooLarge(size: string): Error {
  const hint = "Narrow it with a nearer --base, or leave files out with --ignore GLOB or review.ignore.";
  return usageError("review.too-large", `The change is too large to review: it has ${size}.`, hint);
}
