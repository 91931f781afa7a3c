export type { Concern } from "../stages/concerns.js";
export { implement } from "./implement.js";
export { baseFiles } from "./job.js";
export { implementationMarkdown } from "./markdown.js";
export type { ImplementOptions, ImplementRequest } from "./options.js";
export { describePreview, type ImplementPreview, implementPrompt, previewImplement, unfinishedRun } from "./preview.js";
export { Implementation } from "./result.js";
export { unelaborated } from "./subject.js";
