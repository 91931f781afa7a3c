import type { Bare } from "./bare.js";

export type Side = "LEFT" | "RIGHT";

export interface Hunk extends Record<Side, { start: number; count: number }> {
  text: string;
}

export interface ChangedFile {
  path: string;
  previousPath: string;
  changeType: "ADDED" | "DELETED" | "MODIFIED" | "RENAMED";
  additions: number;
  deletions: number;
  hunks: Hunk[];
}

const changeTypes: Record<string, ChangedFile["changeType"]> = { A: "ADDED", D: "DELETED", R: "RENAMED" };

/** Reads git's output without the parser that the product uses, so that one mistake cannot pass on both sides. */
export function readDiff(bare: Bare, range: string, context = 3): ChangedFile[] {
  const names = bare.git("diff", "-M", "-z", "--name-status", range).split("\0");
  const patches = bare
    .git("diff", "-M", `-U${context}`, range)
    .split(/^diff --git /m)
    .slice(1);
  const files: ChangedFile[] = [];
  for (let status = names.shift(); status; status = names.shift()) {
    const previousPath = names.shift() ?? "";
    const path = status.startsWith("R") ? (names.shift() ?? "") : previousPath;
    // git prints a change of file type as a deletion and an addition.
    const sections = patches.splice(0, status === "T" ? 2 : 1);
    const hunks = sections.flatMap((patch) => patch.split(/\n(?=@@ )/).slice(1)).map(readHunk);
    const lines = hunks.flatMap((hunk) => hunk.text.split("\n"));
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
    const changeType = changeTypes[status.charAt(0)] ?? "MODIFIED";
    files.push({ path, previousPath, changeType, additions: count("+"), deletions: count("-"), hunks });
  }
  return files;
}

export function hunkAt(file: ChangedFile, side: Side, line: number): Hunk | undefined {
  return file.hunks.find(({ [side]: { start, count } }) => line >= start && line < start + count);
}

/** Where a line went in a diff without context, or `null` when it was changed. */
export function followLine(file: ChangedFile, line: number): number | null {
  if (hunkAt(file, "LEFT", line)) return null;
  const above = file.hunks.filter((hunk) => hunk.LEFT.start < line);
  return above.reduce((moved, hunk) => moved + hunk.RIGHT.count - hunk.LEFT.count, line);
}

function readHunk(text: string): Hunk {
  const [, left, leftCount = 1, right, rightCount = 1] = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(text) ?? [];
  return {
    text: text.trimEnd(),
    LEFT: { start: Number(left), count: Number(leftCount) },
    RIGHT: { start: Number(right), count: Number(rightCount) },
  };
}
