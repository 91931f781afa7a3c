import { type ErrorKind, messageOf, PlanwerkError, redact } from "@planwerk/core";
import { MINIMUM_CLAUDE_VERSION } from "./bounds.js";
import type { PassUsage } from "./usage.js";

const FAILURES = {
  "runner.not-installed": ["usage", "Install it with `npm install -g @anthropic-ai/claude-code`."],
  "runner.too-old": ["usage", `Run \`claude update\` to get ${MINIMUM_CLAUDE_VERSION} or later.`],
  "runner.not-logged-in": ["usage", "Run `claude auth login`, or set ANTHROPIC_API_KEY to a valid key."],
  "runner.bad-settings": ["usage", "Make it a readable file that holds one JSON object."],
  "runner.unknown-model": ["usage", "Choose a model that your account can use, such as opus or sonnet."],
  "runner.auto-mode-unavailable": ["usage", "Choose a model and an account that support Claude Code's auto mode."],
  "runner.bad-request": ["usage", "Correct the session request."],
  "runner.session-not-found": ["failed", "Start a new session: only the machine that ran one can resume it."],
  "runner.rate-limit": ["failed", "Wait until the limit resets, then run the command again."],
  "runner.no-credit": ["failed", "Add credit to the account, then run the command again."],
  "runner.prompt-too-long": ["failed", "Narrow the input, or choose a model with a larger context window."],
  "runner.refusal": ["failed", "Check the input for what the model declined, or choose another model."],
  "runner.budget": ["failed", "Raise the cost limit, then run the command again."],
  "runner.timeout": ["failed", "Raise the session timeout, or narrow the work."],
  "runner.api-error": ["failed", "Check the connection and the provider's status, then run the command again."],
  "runner.bad-reply": ["failed", "Run the command again, or choose a stronger model."],
  "runner.crashed": ["failed", "Run `claude doctor` to check the installation, then run the command again."],
  "runner.cancelled": ["cancelled", "Run the command again to go on."],
} as const satisfies Record<string, readonly [kind: ErrorKind, hint: string]>;

export type RunnerErrorCode = keyof typeof FAILURES;

export interface RunnerErrorDetails {
  /** Replaces the code's usual next step. */
  hint?: string;
  usage?: PassUsage;
  rawOutputPath?: string;
  sessionId?: string;
  cause?: unknown;
}

/** Why a session gave no reply. The code decides the `kind` and the usual `hint`. */
export class RunnerError extends PlanwerkError<RunnerErrorCode> {
  override readonly name: string = "RunnerError";
  /** What the session spent before it failed. Missing when it never started. */
  readonly usage: PassUsage | undefined;
  /** A private file with what the model wrote, redacted. Missing when it wrote nothing. */
  readonly rawOutputPath: string | undefined;
  /** What `resume` takes to go on with an editing session. */
  readonly sessionId: string | undefined;

  constructor(code: RunnerErrorCode, message: string, details: RunnerErrorDetails = {}) {
    const [kind, hint] = FAILURES[code];
    super(code, message, { kind, hint: details.hint ?? hint, cause: details.cause });
    this.usage = details.usage;
    this.rawOutputPath = details.rawOutputPath;
    this.sessionId = details.sessionId;
  }
}

export function cancelled(): RunnerError {
  return new RunnerError("runner.cancelled", "The session was cancelled.");
}

export function asRunnerError(cause: unknown): RunnerError {
  if (cause instanceof RunnerError) return cause;
  return new RunnerError("runner.crashed", `The session could not run: ${redact(messageOf(cause))}`, { cause });
}
