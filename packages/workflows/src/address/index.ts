export { address } from "./address.js";
export { addressMarkdown, selectionText, threadLabel } from "./markdown.js";
export { addressPrompt } from "./prompt.js";
export { type AddressOptions, AddressResult, type Thread } from "./result.js";
export { selectThreads } from "./select.js";
