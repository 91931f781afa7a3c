export { type DocumentOptions, type DocumentPlace, documentPlan } from "./document.js";
export { documentationMarkdown } from "./markdown.js";
export { Documentation, type Receipt } from "./result.js";
