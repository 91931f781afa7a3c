export { detectTags } from "./detect.js";
export { directoryReader } from "./directory.js";
export type { Instructions } from "./instructions.js";
export { type Layer, type LayerContent, readLayer } from "./layer.js";
export {
  type LoadedPatterns,
  type LoadPatternsOptions,
  loadPatterns,
  REPOSITORY_PATTERNS,
  type Replacement,
  WIKI_PATTERNS,
} from "./load.js";
export { type ParsedPattern, parsePattern } from "./parse.js";
export {
  type Citation,
  nameKey,
  type Pattern,
  type PatternContent,
  type PatternSeverity,
} from "./pattern.js";
export { type FileEntry, type FileReader, markdownIn, readerOf, readTextFiles, type TextFile } from "./reader.js";
export { formatPattern, patternFiles, renderPatternIndex, renderPatterns } from "./render.js";
export { type LoadRulesOptions, loadRules, type RejectedIdea, type Rules } from "./rules.js";
export { BUILT_IN_BYTES, type DroppedPattern, type Selection } from "./select.js";
export { type SessionDirectory, writeSessionDirectory } from "./session-directory.js";
export type { Skill } from "./skills.js";
export { openPatternSource, type SourceOptions } from "./source.js";
export {
  loadMemory,
  type MemoryListing,
  type MemoryPage,
  memoryFiles,
  renderMemoryIndex,
  renderMemoryPages,
  WIKI_MEMORY,
} from "./wiki/memory.js";
export { type OpenWikiOptions, openWiki, type Wiki, type WikiAddress } from "./wiki/open.js";
export { type PageChange, type WikiWrite, type WriteWikiOptions, writeWikiPages } from "./wiki/write.js";
