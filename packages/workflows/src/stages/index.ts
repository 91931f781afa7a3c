export { type Change, type Code, sideReader } from "./change.js";
export { type LocalChangeOptions, openLocalChange } from "./local-change.js";
export { openPullChange, type PullChangeOptions } from "./pull-change.js";
export { type PassOutcome, type PassResult, runPass, runPasses, type Site } from "./run-pass.js";
export type { Services, Surroundings, WorkflowEvent } from "./services.js";
