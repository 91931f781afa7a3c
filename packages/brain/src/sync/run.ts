import type { GitHubClient } from "@planwerk/github";
import type { MirrorState } from "../mirror/state.js";
import type { Remote } from "../remote/connection.js";
import type { Overview } from "../remote/overview.js";
import type { IndexEvent } from "../search/index-update.js";

export type SyncEvent =
  | { type: "listing"; done: number }
  | { type: "fetching"; part: "items" | "history"; done: number; total: number }
  | IndexEvent;

/** What the three parts of one sync share. Each part changes its own key of `state`. */
export interface SyncRun extends Remote {
  github: Pick<GitHubClient, "graphql" | "gitAuth" | "webUrl">;
  mirror: string;
  full: boolean;
  overview: Overview;
  state: MirrorState;
  env: Readonly<Record<string, string | undefined>>;
  signal: AbortSignal | undefined;
  emit(event: SyncEvent): void;
  warn(message: string): void;
}

export interface Changed {
  updated: number;
  removed: number;
  total: number;
}
