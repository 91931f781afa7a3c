export { type ErrorDetails, type ErrorKind, messageOf, PlanwerkError, usageError } from "./error.js";
export { printable } from "./printable.js";
export { REDACTION_VERSION, type Redaction, redact, redactAndCount, redactDeep } from "./redact/index.js";
