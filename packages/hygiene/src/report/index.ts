export { type FindingOptions, locationOf, type ProseOptions, renderFinding } from "./finding.js";
export { type MarkdownOptions, type Reportable, renderMarkdown, renderMarker } from "./markdown.js";
export { codeBlock, codeSpan, contain, containLine } from "./prose.js";
