import { join } from "node:path";
import { ifExists, readText } from "@planwerk/core/fs";
import { type ChangedPath, changedPaths, type Repository, treeAt } from "@planwerk/git";
import type { Read } from "../plan/project.js";

/** The difference between two commits or trees, and the files on either side. */
export interface Change {
  paths: ChangedPath[];
  before: Read;
  after: Read;
}

/** A file that is the same on both sides is read from the working tree. */
export async function changeBetween(repository: Repository, from: string, to: string): Promise<Change> {
  const paths = await changedPaths(repository, from, to);
  const touched = new Set(touchedPaths({ paths }));
  const side = (ref: string): Read => {
    const { read } = treeAt(repository, ref, [...touched]);
    return (path) => (touched.has(path) ? read(path) : ifExists(readText(join(repository.root, path))));
  };
  return { paths, before: side(from), after: side(to) };
}

export function touchedPaths({ paths }: Pick<Change, "paths">): string[] {
  return [...new Set(paths.flatMap(({ path, oldPath }) => [path, oldPath]))];
}
