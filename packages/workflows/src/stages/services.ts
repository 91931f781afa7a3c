import type { Environment } from "@planwerk/core/fs";
import type { Runner, SessionEvent } from "@planwerk/runner";
import type { PassCache } from "../cache/index.js";

export type WorkflowEvent =
  | SessionEvent
  | { type: "step"; message: string }
  | { type: "warning"; message: string }
  | { type: "checkpoint"; run: string; stage: string; next: string | null }
  | { type: "pass-cached"; pass: string };

/** What every long call takes. */
export interface Surroundings {
  /** The environment of child processes. Defaults to this process's. */
  env?: Environment;
  signal?: AbortSignal;
  onEvent?: (event: WorkflowEvent) => void;
}

/** What a workflow that calls a model takes. */
export interface Services extends Surroundings {
  runner: Runner;
  /** Without one, every pass runs. */
  cache?: PassCache;
}
