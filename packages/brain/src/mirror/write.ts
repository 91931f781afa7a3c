import { join } from "node:path";
import { writePrivateFile } from "@planwerk/core/fs";
import type { Item } from "./item.js";
import { renderItem } from "./item-file.js";
import { itemPath, STATE_FILE } from "./layout.js";
import type { MirrorState } from "./state.js";

export function writeItem(mirror: string, item: Item): Promise<void> {
  return writePrivateFile(join(mirror, itemPath(item)), renderItem(item));
}

export function writeState(mirror: string, state: MirrorState): Promise<void> {
  return writePrivateFile(join(mirror, STATE_FILE), `${JSON.stringify(state, null, 2)}\n`);
}
