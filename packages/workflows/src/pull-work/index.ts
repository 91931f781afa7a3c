export type { PullOptions } from "./job.js";
export { openPull, type PullRequestOptions, type PullTarget } from "./target.js";
