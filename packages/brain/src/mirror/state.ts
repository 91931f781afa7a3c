import { usageError } from "@planwerk/core";
import { readMirrorFile, STATE_FILE } from "./layout.js";

export interface MirrorState {
  format: 1;
  /** The host name of the server that the mirror copies. */
  host: string;
  /** When the last sync without a failure ended. */
  synced_at: string | null;
  items: {
    /** Every item that was last updated before this time is mirrored. */
    cursor: string | null;
    count: number;
    /** Counts the syncs that changed an item. Some changes, such as a deleted comment, do not move the cursor. */
    changes: number;
    /** When a full sync began that has not finished, in milliseconds since 1970. */
    full_since: number | null;
  };
  history: { head: string | null; count: number };
  wiki: { commit: string | null };
}

export type FinishedState = MirrorState & { synced_at: string };

export function emptyState(host: string): MirrorState {
  return {
    format: 1,
    host,
    synced_at: null,
    items: { cursor: null, count: 0, changes: 0, full_since: null },
    history: { head: null, count: 0 },
    wiki: { commit: null },
  };
}

/** A host without its port. */
export function hostName(host: string): string {
  return host.replace(/:\d+$/, "");
}

/** A state that cannot be read counts as none, since a sync can make it again. */
export function readState(mirror: string): MirrorState | undefined {
  const text = readMirrorFile(mirror, STATE_FILE) ?? "";
  try {
    const state = JSON.parse(text);
    return state.format === 1 && state.items && state.history && state.wiki ? state : undefined;
  } catch {
    return undefined;
  }
}

/** The state of a mirror that at least one sync has finished. Anything less would pass a part off as the whole. */
export function finishedState(mirror: string): FinishedState {
  const state = readState(mirror);
  if (state?.synced_at) return { ...state, synced_at: state.synced_at };
  throw usageError(
    "brain.no-mirror",
    state ? "No sync of this repository's mirror has finished." : "This repository has no mirror.",
    "Run `planwerk brain sync OWNER/NAME` first.",
  );
}

/** Changes whenever a sync changes what a search can find, and only then. */
export function mirrorRevision({ items, wiki }: MirrorState): string {
  return [items.cursor, items.count, items.changes, wiki.commit].join("/");
}
