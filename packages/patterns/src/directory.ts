import { lstat, readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { usageError } from "@planwerk/core";
import { ifExists, readText } from "@planwerk/core/fs";
import type { FileEntry, FileReader } from "./reader.js";

const FOREIGN = new Set([".git", "node_modules"]);
const MAX_ENTRIES = 100_000;

/** The files on disk below `root`, or only its child `only` with all below that. Symlinks are not followed. */
export function directoryReader(root: string, only?: string): FileReader {
  let listing: Promise<Map<string, FileEntry>> | undefined;
  const index = (): Promise<Map<string, FileEntry>> => {
    listing ??= walk(root, only).then((entries) => new Map(entries.map((entry) => [entry.path, entry])));
    return listing;
  };
  return {
    list: async () => [...(await index()).values()],
    read: async (path) => ((await index()).get(path)?.kind === "file" ? readText(join(root, path)) : undefined),
  };
}

function walk(root: string, only: string | undefined): Promise<FileEntry[]> {
  let seen = 0;

  async function below(folder: string): Promise<FileEntry[]> {
    const names = await readdir(join(root, folder)).catch(() => undefined);
    if (!names) return [{ path: folder || ".", kind: "closed-folder" }];
    seen += names.length;
    if (seen > MAX_ENTRIES) {
      throw usageError("patterns.too-large", `${root} holds more than 100,000 files.`, "Name a smaller folder.");
    }
    const children = names.filter((name) => !FOREIGN.has(name)).map((name) => at(posix.join(folder, name)));
    return (await Promise.all(children)).flat();
  }

  async function at(path: string): Promise<FileEntry[]> {
    const stats = await ifExists(lstat(join(root, path)));
    if (stats?.isDirectory()) return below(path);
    if (stats?.isSymbolicLink()) return [{ path, kind: "symlink" }];
    return stats?.isFile() ? [{ path, kind: "file", size: stats.size }] : [];
  }

  return only === undefined ? below("") : at(only);
}
