import { statSync } from "node:fs";
import { ITEM_FOLDERS, STATE_FILE, WIKI_FOLDER } from "../mirror/layout.js";

/**
 * Changes with every write of a sync, at the cost of four system calls: a rename moves its folder's time. A rename in
 * the same clock tick as the last look can go unseen, until the sync writes its state.
 */
export function mirrorStamp(mirror: string): string {
  const paths = [STATE_FILE, WIKI_FOLDER, ...Object.values(ITEM_FOLDERS)];
  return paths.map((path) => fileStamp(mirror, path)).join(" ");
}

export function fileStamp(mirror: string, path: string): string {
  const stats = statSync(`${mirror}/${path}`, { throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${Math.round(stats.mtimeMs * 1000)}` : "";
}
