import { type FileRecord, groupBy } from "@planwerk/hygiene";

const MAX_LISTED = 10;

/** The files that were left out. Many that one top folder lacks for one reason become one line: the JSON has them all. */
export function byFolder(files: readonly FileRecord[]): FileRecord[] {
  const folderOf = (path: string): string => path.slice(0, path.indexOf("/") + 1) || "./";
  const leftOut = files.filter(({ status }) => status !== "reviewed");
  return [...groupBy(leftOut, ({ path, reason }) => `${folderOf(path)}\0${reason}`).values()].flatMap((group) => {
    const [{ path, status, reason }] = group;
    if (group.length <= MAX_LISTED) return group;
    return [{ path: folderOf(path), status, reason: `${group.length} of its files, ${reason}` }];
  });
}
