export { type Briefing, type BriefingOptions, briefSessions } from "./briefing.js";
export { byFolder } from "./by-folder.js";
export { type Change, type Code, sideReader } from "./change.js";
export { type CiReading, readCi } from "./ci.js";
export { type CiFailure, checkLabel } from "./ci-failures.js";
export type { WatchOptions } from "./ci-watch.js";
export { repairDescription } from "./description-shas.js";
export { drive, type Ending, lingering, type Outcome, type Pipeline, recordedIn } from "./driver.js";
export type { GroundingOptions } from "./grounding.js";
export {
  type Knowledge,
  type KnowledgeOptions,
  loadKnowledge,
  type Subject,
} from "./knowledge.js";
export { type KnowledgeRecord, knowledgeNotes } from "./knowledge-record.js";
export { type LocalChangeOptions, openLocalChange } from "./local-change.js";
export { openLocalProject, openRemoteProject, type Project } from "./project.js";
export { openPullChange, type PullChangeOptions } from "./pull-change.js";
export { type PassOutcome, type PassResult, runPass, runPasses, type Site } from "./run-pass.js";
export type { Services, Surroundings, WorkflowEvent } from "./services.js";
