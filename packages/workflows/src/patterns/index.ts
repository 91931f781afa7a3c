export { checkPatterns, type PatternCheck } from "./check.js";
export { findPattern, type ListOptions, listPatterns, type PatternList } from "./list.js";
export { findMemoryPage, readMemory } from "./memory.js";
