import { lstat, readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { ifExists, readText } from "@planwerk/core/fs";
import type { FileEntry, FileReader } from "./reader.js";

const FOREIGN = new Set([".git", "node_modules"]);

/** The files on disk below `root`, or only its child `only` with all below that. Symlinks are not followed. */
export function directoryReader(root: string, only?: string): FileReader {
  let listing: Promise<Map<string, FileEntry>> | undefined;
  const index = (): Promise<Map<string, FileEntry>> => {
    listing ??= (only === undefined ? below(root, "") : at(root, only)).then(
      (entries) => new Map(entries.map((entry) => [entry.path, entry])),
    );
    return listing;
  };
  return {
    list: async () => [...(await index()).values()],
    read: async (path) => ((await index()).get(path)?.kind === "file" ? readText(join(root, path)) : undefined),
  };
}

async function below(root: string, folder: string): Promise<FileEntry[]> {
  const names = (await readdir(join(root, folder))).filter((name) => !FOREIGN.has(name));
  return (await Promise.all(names.map((name) => at(root, posix.join(folder, name))))).flat();
}

async function at(root: string, path: string): Promise<FileEntry[]> {
  const stats = await ifExists(lstat(join(root, path)));
  if (stats?.isDirectory()) return below(root, path);
  if (stats?.isSymbolicLink()) return [{ path, kind: "symlink" }];
  return stats?.isFile() ? [{ path, kind: "file", size: stats.size }] : [];
}
