import { join } from "node:path";
import { writePrivateFile } from "@planwerk/core/fs";
import { HISTORY_FILE, readMirrorFile } from "./layout.js";

/** A commit of the default branch. */
export interface HistoryCommit {
  sha: string;
  committed_at: string;
  author: string;
  message: string;
  /** The merged pull request that brought it to the branch. */
  pull: number | null;
}

/** Oldest first. `undefined` when the file is missing or damaged. */
export function readHistory(mirror: string): HistoryCommit[] | undefined {
  const lines = readMirrorFile(mirror, HISTORY_FILE)?.split("\n");
  try {
    return lines?.filter(Boolean).map((line) => JSON.parse(line));
  } catch {
    return undefined;
  }
}

export function writeHistory(mirror: string, commits: readonly HistoryCommit[]): Promise<void> {
  return writePrivateFile(join(mirror, HISTORY_FILE), commits.map((commit) => `${JSON.stringify(commit)}\n`).join(""));
}
