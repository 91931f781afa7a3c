export { type HistoryCommit, readHistory } from "./mirror/history.js";
export { type ImportedItem, importItems } from "./mirror/import.js";
export type { Block, BlockKind, Item, ItemFacts, ItemKey } from "./mirror/item.js";
export { listItems, mirrorDirectory, readItem } from "./mirror/layout.js";
export type { SyncEvent } from "./sync/run.js";
export { type SyncOptions, type SyncResult, syncMirror } from "./sync/sync.js";
