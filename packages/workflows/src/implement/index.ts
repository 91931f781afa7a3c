export { Concern } from "../stages/concerns.js";
export { implement } from "./implement.js";
export { implementationMarkdown } from "./markdown.js";
export type { ImplementOptions, ImplementRequest } from "./options.js";
export { type ImplementPreview, implementPrompt, previewImplement } from "./preview.js";
export { Implementation } from "./result.js";
export { unelaborated } from "./subject.js";
