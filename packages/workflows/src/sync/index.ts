export { syncMarkdown } from "./markdown.js";
export { type SyncEntry, WikiSync } from "./result.js";
export { type SyncOptions, syncWiki } from "./sync.js";
