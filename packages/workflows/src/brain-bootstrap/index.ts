export { type BootstrapOptions, type BootstrapResult, bootstrapBrain } from "./bootstrap.js";
export type { PageRuling } from "./distil.js";
export type { UnpushedPage } from "./publish.js";
