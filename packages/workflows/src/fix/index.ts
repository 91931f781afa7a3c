export { fix } from "./fix.js";
export { fixMarkdown } from "./markdown.js";
export { fixPrompt } from "./prompt.js";
export { type FixOptions, FixResult } from "./result.js";
