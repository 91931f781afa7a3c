export { type Cleaning, cleanRuns } from "./clean.js";
export { findResumable, findRun, listRuns, type RunSummary, recordOf } from "./inspect.js";
export { lastEvent, type RunEvent, type RunRecord, type StartedBy } from "./record.js";
