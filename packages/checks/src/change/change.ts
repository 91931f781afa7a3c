import { type ChangedPath, changedPaths, type Repository, treeAt } from "@planwerk/git";
import type { Read } from "../plan/project.js";

/** The difference between two commits or trees, and the files on either side. */
export interface Change {
  paths: ChangedPath[];
  before: Read;
  after: Read;
}

export async function changeBetween(repository: Repository, from: string, to: string): Promise<Change> {
  const paths = await changedPaths(repository, from, to);
  return { paths, before: treeAt(repository, from).read, after: treeAt(repository, to).read };
}

export function touchedPaths({ paths }: Change): string[] {
  return [...new Set(paths.flatMap(({ path, oldPath }) => [path, oldPath]))];
}
