export { cleanRun, type FoundRun, findRun, listRuns, RunSummary } from "./inspect.js";
export { lastEvent, RunEvent, type RunRecord, StartedBy } from "./record.js";
export { type Run, type RunRequest, withRun } from "./run.js";
