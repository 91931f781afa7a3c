export { FilesWritten as Extraction } from "../stages/files-pull.js";
export { type Destination, type ExtractOptions, extractPatterns } from "./extract.js";
export { patternsNamed, type WikiPattern } from "./wiki-patterns.js";
