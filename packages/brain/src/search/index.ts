export { mirrorDirectory } from "../mirror/layout.js";
export { type FinishedState, finishedState, hostName, type MirrorState, mirrorRevision } from "../mirror/state.js";
export type { EntryBlock, EntryFacts } from "./entry.js";
export type { IndexEvent, IndexOptions } from "./index-update.js";
export type { Filters } from "./matches.js";
export { prepareIndex } from "./open-index.js";
export { renderBlocks, renderHits } from "./render.js";
export { type Hit, type SearchOptions, type SearchResult, type Shown, searchMirror, showBlocks } from "./search.js";
export { termsOfToken, tokensOf } from "./terms.js";
