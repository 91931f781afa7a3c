import type { ZodType } from "zod";
import type { RunnerError } from "./errors.js";
import type { Effort, ModelChoice, Tier } from "./tiers.js";
import type { PassUsage, Usage } from "./usage.js";

/** What a workflow needs from whoever runs its sessions. `createRunner` gives one that drives Claude Code. */
export interface Runner {
  /** Throws a `RunnerError` of kind `usage` unless Claude Code is installed, recent enough and logged in. */
  preflight(): Promise<void>;
  resolve(tier: Tier): ModelChoice;
  /** A digest of the settings that decide which model an alias such as `opus` stands for, for a cache key. */
  fingerprint?(): Promise<string>;
  /** Runs one session to a reply that fits the request's schema, or throws a `RunnerError`. */
  run<T>(request: SessionRequest<T>): Promise<SessionResult<T>>;
  /**
   * Runs sessions that share a prompt prefix. The first starts alone, and the rest once its response has begun (so
   * that they read its cache entry) or it has failed. The outcomes are in the order of the requests.
   */
  runAll<T>(requests: readonly SessionRequest<T>[]): Promise<SessionOutcome<T>[]>;
  /** What every session so far has spent, failed ones included. */
  usage(): Usage;
}

/**
 * `read-only` reads the checkout and its git history. `edit` also writes, runs commands and commits, but never pushes.
 * `none` has no tools and runs in an empty directory.
 */
export type Access = "read-only" | "edit" | "none";

/** A prompt in three parts, from the most widely shared to the least. Sibling sessions cache the first two. */
export interface Prompt {
  /** Trusted text, such as a rubric. It joins the system prompt. */
  system?: string;
  /** Material that siblings share, such as a diff. It opens the user's message. */
  shared?: string;
  /** What this session alone is to do. */
  task: string;
}

export interface Subagent {
  /** When the session should delegate to it. */
  description: string;
  prompt: string;
  /** Defaults to `worker`. */
  tier?: Tier;
}

export interface SessionRequest<T = unknown> {
  /** The pass that this session belongs to. Usage is summed by it. */
  name: string;
  /** Where the session works. `none` access ignores it. */
  cwd: string;
  tier: Tier;
  access: Access;
  prompt: Prompt;
  /** The reply's schema, with an object at its root. Refinements hold too: a reply that breaks one is repaired. */
  reply: ZodType<T>;
  /** More directories that the session may use. */
  addDirs?: readonly string[];
  /** Subagents by name. They run one at a time, with the session's access. */
  agents?: Readonly<Record<string, Subagent>>;
  /** More permission rules, such as `Bash(planwerk brain search acme/shop:*)`. */
  allowedTools?: readonly string[];
  /** Offers web search and fetch. Off by default. */
  web?: boolean;
  /** Lets an editing session load the checkout's `.claude/` settings, hooks, skills and `CLAUDE.md`. Off by default. */
  trustCheckout?: boolean;
  /** An unused UUID, for callers that record it before the session starts. With one, a read-only session is stored too. */
  sessionId?: string;
  /** The id of a stored session to go on with. */
  resume?: string;
  /** The deadline, nudges and repairs included. Time spent waiting for a free slot does not count. */
  timeoutMs?: number;
  signal?: AbortSignal;
  onEvent?: (event: SessionEvent) => void;
  /** In `runAll`: gets this session's result at once, while its siblings may still run. */
  onResult?(result: SessionResult<T>): Promise<void>;
}

export interface SessionResult<T = unknown> {
  reply: T;
  /** The full id of the model that answered, never an alias. */
  model: string;
  /** Every model that did work, such as a subagent's, with `model` first. */
  models: string[];
  /** What `resume` takes. Editing sessions are stored, and others that were given a `sessionId`. */
  sessionId: string;
  usage: PassUsage;
}

export type SessionOutcome<T = unknown> =
  ({ status: "done" } & SessionResult<T>) | { status: "failed"; error: RunnerError };

/** Every event names its pass. Texts are redacted. */
export type SessionEvent = { pass: string } & SessionProgress;

export type SessionProgress =
  | { type: "session-started"; model: string; effort: Effort }
  | { type: "response-started"; model: string }
  | { type: "text"; text: string; subagent: boolean }
  /** `detail` is one line: the path, pattern or command. */
  | { type: "tool-called"; tool: string; detail: string; subagent: boolean }
  | { type: "tool-denied"; tool: string }
  | { type: "api-retried"; attempt: number; delayMs: number; status: number | null }
  | { type: "nudged"; attempt: number }
  | { type: "repairing"; attempt: number; problem: string }
  | { type: "session-ended"; status: "done" | "failed"; usage: PassUsage };
