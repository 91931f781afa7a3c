export { BOUNDS, MINIMUM_CLAUDE_VERSION } from "./bounds.js";
export { RunnerError, type RunnerErrorCode, type RunnerErrorDetails } from "./errors.js";
export { fanOut } from "./fan-out.js";
export type { RunnerOptions } from "./options.js";
export { createRunner } from "./runner.js";
export { EFFORTS, type Effort, type ModelChoice, resolveTiers, type Tier, type TierSettings } from "./tiers.js";
export type {
  Access,
  Prompt,
  Runner,
  SessionEvent,
  SessionOutcome,
  SessionProgress,
  SessionRequest,
  SessionResult,
  Subagent,
} from "./types.js";
export { PassUsage, sumUsage, Usage } from "./usage.js";
