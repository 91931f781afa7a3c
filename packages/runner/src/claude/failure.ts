import { redact } from "@planwerk/core";
import { cancelled, RunnerError, type RunnerErrorCode } from "../errors.js";
import type { Result } from "./messages.js";
import type { Exit } from "./process.js";

/**
 * Why a turn failed, or `undefined` if it ran to its end. A failed request also has the subtype "success", and the
 * wording changes between releases, so this goes by `is_error`, statuses and classes.
 */
export function failureOf(result: Result, errorClass: string | undefined): RunnerError | undefined {
  if (!result.is_error || result.terminal_reason === "structured_output_retry_exhausted") return undefined;
  if (result.terminal_reason?.startsWith("aborted")) return cancelled();
  const said = result.errors.join(" ") || result.result || "no reason given";
  const [code, summary] = classify(result, errorClass, said);
  return new RunnerError(code, `${summary}: ${redact(said)}`);
}

/** The failure of a process that ended without a result. */
export function crashOf({ signal, complaint }: Exit): RunnerError {
  if (signal === "SIGINT") return cancelled();
  return new RunnerError("runner.crashed", `Claude Code stopped without a result: ${redact(complaint)}`);
}

function classify(result: Result, errorClass: string | undefined, said: string): [RunnerErrorCode, summary: string] {
  const { api_error_status: status, stop_reason: stop, terminal_reason: reason } = result;
  if (reason === "budget_exhausted") return ["runner.budget", "The cost limit is reached"];
  if (reason === "prompt_too_long" || reason === "blocking_limit" || status === 413) {
    return ["runner.prompt-too-long", "The prompt does not fit the model's context"];
  }
  if (stop === "refusal") return ["runner.refusal", "The model declined the task"];
  if (errorClass === "billing_error") return ["runner.no-credit", "The account has no credit"];
  if (errorClass === "authentication_failed") return ["runner.not-logged-in", "The API did not accept the login"];
  if (errorClass === "rate_limit" || status === 429) return ["runner.rate-limit", "A rate or usage limit is reached"];
  if (status === 404) return ["runner.unknown-model", "The model is not available"];
  if (said.includes("[auto_mode_unchecked]")) return ["runner.auto-mode-unavailable", "Commands could not run"];
  if (said.startsWith("No conversation found")) return ["runner.session-not-found", "The session cannot be resumed"];
  if (reason === "api_error") return ["runner.api-error", "The API request failed"];
  return ["runner.crashed", "Claude Code gave up"];
}
