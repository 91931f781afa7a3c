import { usageError } from "@planwerk/core";

export interface SessionLimit {
  /** Refuses a job that has more parts or features than this, each of which takes a session or several. */
  maxSessions?: number;
}

/** `narrowing` says how to ask for less. */
export function checkSessionLimit(count: number, { maxSessions }: SessionLimit, narrowing: string): void {
  if (maxSessions === undefined || count <= maxSessions) return;
  const message = `This would take at least ${count} sessions, and without a budget the limit is ${maxSessions}.`;
  throw usageError("analysis.too-large", message, `Set --max-cost, or ${narrowing}`);
}
