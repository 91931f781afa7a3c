export { type ImportedItem, importItems } from "./mirror/import.js";
export type { Block, BlockKind, Item, ItemFacts, ItemKey } from "./mirror/item.js";
export { listItems, mirrorDirectory, readItem } from "./mirror/layout.js";
