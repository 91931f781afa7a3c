/** The limits that every session obeys. */
export const BOUNDS = {
  /** Times an editing session that stopped without its reply is told to go on. */
  nudges: 2,
  /** Times a reply that does not fit its schema is sent back. */
  replyRepairs: 3,
  /** Times a session starts afresh when it left nothing to repair. */
  restarts: 1,
  /** Times Claude Code retries a failed API request. */
  apiRetries: 4,
  sessionTimeoutMs: 60 * 60_000,
  /** Sessions at once. */
  concurrency: 8,
} as const;

export const MINIMUM_CLAUDE_VERSION = "2.1.358";
