export { type AuditOptions, audit } from "./audit.js";
export { auditIssues } from "./issues.js";
export { auditMarkdown, coverageLine } from "./markdown.js";
export { type AuditPreview, previewAudit } from "./preview.js";
export { Audit } from "./result.js";
