export { type CaptureMaterial, type CaptureOptions, captureKnowledge } from "./capture.js";
export { captureMarkdown, captureNotes } from "./markdown.js";
export { Capture, type CapturedPage } from "./result.js";
