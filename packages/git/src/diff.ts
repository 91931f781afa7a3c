import { join } from "node:path";
import type { Repository } from "./repository.js";

export interface ChangedPath {
  path: string;
  /** Differs from `path` after a rename. */
  oldPath: string;
  status: "added" | "deleted" | "modified" | "renamed";
}

/** The unified diff of two commits or trees. It is the same whatever the user's config and the change's attributes say. */
export async function diffBetween(repository: Repository, from: string, to: string): Promise<string> {
  const format = ["--patch", "--unified=3", "--indent-heuristic", "--src-prefix=a/", "--dst-prefix=b/", "--full-index"];
  const text = await diffTree(repository, format, from, to);
  return text && `${text}\n`;
}

/** The files that differ between two commits or trees. */
export async function changedPaths(repository: Repository, from: string, to: string): Promise<ChangedPath[]> {
  const fields = (await diffTree(repository, ["--name-status", "-z"], from, to)).split("\0").reverse();
  const changes: ChangedPath[] = [];
  for (let letter = fields.pop()?.[0]; letter; letter = fields.pop()?.[0]) {
    const oldPath = fields.pop() ?? "";
    const path = letter === "R" ? (fields.pop() ?? "") : oldPath;
    changes.push({ path, oldPath, status: STATUSES[letter] ?? "modified" });
  }
  return changes;
}

const STATUSES: Record<string, ChangedPath["status"]> = { A: "added", D: "deleted", R: "renamed" };

function diffTree(repository: Repository, format: readonly string[], from: string, to: string): Promise<string> {
  const { gitDir } = repository;
  const config = ["core.quotePath=true", "core.attributesFile=/dev/null", "diff.suppressBlankEmpty=false"];
  const flags = ["-r", "--find-renames", "-l5000", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];
  return repository.run(
    [...config.flatMap((entry) => ["-c", entry]), "diff-tree", ...flags, ...format, "--end-of-options", from, to, "--"],
    // Away from the working tree and the index, git finds no `.gitattributes`, with which a change could mark its own
    // source as binary.
    { cwd: gitDir, env: { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir, GIT_INDEX_FILE: join(gitDir, "no-index") } },
  );
}
