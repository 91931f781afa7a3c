export { type CheckOptions, CheckResult, check } from "./check.js";
export { checkProgress, modelRepairer, proposeChecks, type RepairerOptions } from "./stages.js";
