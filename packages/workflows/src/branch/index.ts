export { type FoldBranchOptions, foldBranch } from "./fold.js";
export { type HostedBranch, type PublishBranchOptions, type PublishedBranch, publishBranch } from "./publish.js";
export { ciMarkdown } from "./status.js";
