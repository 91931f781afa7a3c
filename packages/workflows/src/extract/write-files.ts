import { lstat, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifExists, readText } from "@planwerk/core/fs";
import type { FileChange, FilesWritten } from "../stages/files-pull.js";

/** Writes files into a person's checkout, and through no link. With `expected: null`, one that exists stays. */
export async function writeFiles(root: string, files: readonly FileChange[]): Promise<FilesWritten> {
  const written: FilesWritten = { applied: [], skipped: [] };
  for (const { path, text, expected } of files) {
    const target = join(root, path);
    const obstacle = await obstacleTo(root, path);
    const now = obstacle ? undefined : (await ifExists(readText(target)))?.replaceAll("\r\n", "\n");
    if (obstacle) written.skipped.push({ path, reason: `${obstacle} is in its way` });
    else if (now === text) written.applied.push(path);
    else if (now !== undefined && expected === null)
      written.skipped.push({ path, reason: "it exists with another text" });
    else {
      await mkdir(dirname(target), { recursive: true });
      await writeFile(target, text);
      written.applied.push(path);
    }
  }
  return written;
}

async function obstacleTo(root: string, path: string): Promise<string | undefined> {
  const steps = path.split("/").map((_, index, all) => all.slice(0, index + 1).join("/"));
  for (const step of steps) {
    const found = await ifExists(lstat(join(root, step)));
    if (found && !(step === path ? found.isFile() : found.isDirectory())) return step;
  }
  return undefined;
}
