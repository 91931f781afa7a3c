export { type ReadOptions, readFindings, readPass } from "../read/document.js";
export { renderAnnotations } from "./annotations.js";
export type { DiagnosticOptions } from "./diagnostic.js";
export { type FindingOptions, locationOf, type ProseOptions, renderFinding } from "./finding.js";
export { AUDIT_VERDICTS, type MarkdownOptions, type Reportable, renderMarkdown, renderMarker } from "./markdown.js";
export { codeBlock, codeSpan, contain, containLine } from "./prose.js";
export { renderRdjson } from "./rdjson.js";
export { renderSarif } from "./sarif.js";
