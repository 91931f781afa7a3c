export { type CaptureMaterial, type CaptureOptions, captureKnowledge } from "./capture.js";
export { captureNotes } from "./markdown.js";
export { recentRejections, rejectionsOn } from "./rejections.js";
export { Capture, type CapturedPage } from "./result.js";
