export { type DocumentOptions, type DocumentPlace, documentPlan } from "./document.js";
export { documentationMarkdown } from "./markdown.js";
export { Documentation, Receipt } from "./result.js";
