import { redact } from "@planwerk/core";
import { RunnerError } from "../errors.js";
import type { Account } from "../ledger.js";
import type { Access, SessionProgress } from "../types.js";
import { crashOf, failureOf } from "./failure.js";
import { type Assistant, costQuestion, parseMessage, type System, type TextBlock, userMessage } from "./messages.js";
import type { ClaudeProcess } from "./process.js";

/** What came of one prompt. */
export interface Turn {
  /** What the model wrote, in order: its texts, and the JSON of its tries at the structured reply. */
  outputs: string[];
  /** The outputs since its last use of a tool. Only these can be its answer. */
  closing: string[];
  failure?: RunnerError;
}

export interface TurnContext {
  access: Access;
  account: Account;
  /** Aborted with the `RunnerError` that stopped the session. */
  stop: AbortController;
  emit(progress: SessionProgress): void;
}

const DETAIL_KEYS = ["command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description"];

/** Sends one prompt and follows Claude Code's output up to the result. */
export async function takeTurn(claude: ClaudeProcess, prompt: TextBlock[], context: TurnContext): Promise<Turn> {
  const { account, stop, emit } = context;
  const turn: Turn = { outputs: [], closing: [] };
  const askForCost = (): void => void (account.isLimited && claude.send(costQuestion()));
  let errorClass: string | undefined;

  account.startCall();
  askForCost();
  claude.send(userMessage(prompt));
  for (let line = await claude.nextLine(); line !== undefined; line = await claude.nextLine()) {
    const message = parseMessage(line);
    switch (message?.type) {
      case "system":
        watchSystem(message, context);
        break;
      case "stream_event":
        if (message.event.message) emit({ type: "response-started", model: message.event.message.model });
        if (message.event.type === "message_stop") askForCost();
        break;
      case "assistant":
        errorClass = message.error;
        if (!errorClass) record(message, turn, context);
        break;
      case "user":
        // A subagent's responses are not streamed, so its tool results are the moment to ask.
        if (message.parent_tool_use_id) askForCost();
        break;
      case "control_response":
        if (account.observeTotal(message.response.response.session.total_cost_usd) === "over-budget") {
          stop.abort(account.budgetError());
        }
        break;
      case "result":
        account.settle(message.model_usage_since_last_result);
        if (message.structured_output) turn.closing.push(JSON.stringify(message.structured_output));
        return { ...turn, failure: stop.signal.reason ?? failureOf(message, errorClass) };
    }
  }
  const exit = await claude.end();
  return { ...turn, failure: stop.signal.reason ?? crashOf(exit) };
}

function watchSystem(message: System, { access, stop, emit }: TurnContext): void {
  if (message.subtype === "permission_denied") emit({ type: "tool-denied", tool: message.tool_name });
  // With a model that lacks auto mode, Claude Code would deny every edit and then report success.
  if (message.subtype === "init" && access === "edit" && message.permissionMode !== "auto") {
    stop.abort(new RunnerError("runner.auto-mode-unavailable", `Auto mode is not available with ${message.model}.`));
  }
  if (message.subtype === "api_retry") {
    const { attempt, error_status: status } = message;
    emit({ type: "api-retried", attempt, delayMs: Math.round(message.retry_delay_ms), status });
    // The first retry may come with a refreshed token. Later ones only repeat it.
    if (status === 401 && attempt > 1) {
      stop.abort(new RunnerError("runner.not-logged-in", "The API did not accept the login (401)."));
    }
  }
}

function record({ message, parent_tool_use_id }: Assistant, turn: Turn, { account, emit }: TurnContext): void {
  const subagent = Boolean(parent_tool_use_id);
  if (!subagent) account.answeredBy(message.model);
  for (const { type, name = "", text, input } of message.content) {
    const output = name === "StructuredOutput" ? JSON.stringify(input) : text;
    if (text) emit({ type: "text", text: redact(text), subagent });
    if (output && !subagent) {
      turn.outputs.push(output);
      turn.closing.push(output);
    }
    if (type === "tool_use" && !output) {
      emit({ type: "tool-called", tool: name, detail: detailOf(input), subagent });
      turn.closing = [];
    }
  }
}

function detailOf(input: unknown): string {
  const detail = DETAIL_KEYS.map((key) => Object(input)[key]).find((value) => typeof value === "string") ?? "";
  return redact(detail).split("\n", 1)[0] ?? "";
}
