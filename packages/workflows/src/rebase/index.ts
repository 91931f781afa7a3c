export { previewText, rebaseMarkdown } from "./markdown.js";
export { previewRebase, rebasePrompt } from "./preview.js";
export { rebase } from "./rebase.js";
export { type RebaseOptions, RebaseResult } from "./result.js";
