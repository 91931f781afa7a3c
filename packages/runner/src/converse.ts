import { withScratch } from "@planwerk/core/fs";
import { BOUNDS } from "./bounds.js";
import { prepareCommand } from "./claude/launch.js";
import type { Login } from "./claude/login.js";
import type { TextBlock } from "./claude/messages.js";
import { type ClaudeProcess, startClaude } from "./claude/process.js";
import { type TurnContext, takeTurn } from "./claude/turn.js";
import { RunnerError } from "./errors.js";
import type { Ledger } from "./ledger.js";
import type { Settings } from "./options.js";
import { type Reading, readReply } from "./reply.js";
import type { SessionRequest } from "./types.js";
import { AFTER_API_ERROR, nudge, openingBlocks, textBlock } from "./wording.js";

/** What all sessions of one runner share. */
export interface Host {
  settings: Settings;
  login: Login;
  ledger: Ledger;
  /** Turned off for good once the API has refused our cache mark. */
  marksSharedBlock: boolean;
}

/** One session's state, which its repairs share. */
export interface Session extends Omit<TurnContext, "access"> {
  host: Host;
  /** Everything that the model wrote. */
  outputs: string[];
  /** Claude Code's id for the conversation that holds the work. */
  id: string;
}

/** Runs one Claude Code process to a reply, valid or not. Throws the `RunnerError` that ended it otherwise. */
export async function converse<T>(request: SessionRequest<T>, session: Session): Promise<Reading<T>> {
  const { host } = session;
  // An editing session has no siblings, and its stored mark would come back on resume as one too many.
  const marked = host.marksSharedBlock && request.access !== "edit" && Boolean(request.prompt.shared);
  try {
    return await withClaude(request, session, (claude) =>
      talk(claude, openingBlocks(request.prompt, marked), request, session),
    );
  } catch (error) {
    if (!marked || !refusesCacheMark(error)) throw error;
    host.marksSharedBlock = false;
    return converse(request, session);
  }
}

/** Follow-ups go to the same process, so the model keeps what it has read and the cache stays warm. */
async function talk<T>(
  claude: ClaudeProcess,
  opening: TextBlock[],
  request: SessionRequest<T>,
  session: Session,
): Promise<Reading<T>> {
  let prompt = opening;
  let nudges = 0;
  let recoveries = 0;
  for (;;) {
    const { outputs, closing, failure } = await takeTurn(claude, prompt, { ...session, access: request.access });
    session.outputs.push(...outputs);
    const reading = readReply(closing, request.reply);
    // The response that crosses the limit is paid for, and may be the answer.
    if (failure?.code === "runner.budget" && reading.status === "valid") return reading;

    if (failure) {
      const mayPass = failure.code === "runner.api-error" && !refusesCacheMark(failure);
      if (!mayPass || ++recoveries > BOUNDS.apiRecoveries) throw failure;
      prompt = [textBlock(AFTER_API_ERROR)];
    } else {
      if (reading.status !== "missing" || ++nudges > BOUNDS.nudges) return reading;
      session.emit({ type: "nudged", attempt: nudges });
      prompt = [textBlock(nudge(request.access))];
    }
    checkMayGoOn(session);
  }
}

function withClaude<R>(request: SessionRequest, session: Session, use: (claude: ClaudeProcess) => Promise<R>) {
  const { settings, login, ledger } = session.host;
  return withScratch(login, async (scratch) => {
    checkMayGoOn(session);
    const launch = { settings, login, sessionId: session.id, budgetUsd: ledger.leftUsd };
    const command = await prepareCommand(request, launch, scratch);
    checkMayGoOn(session);
    const claude = startClaude(command);
    session.stop.signal.addEventListener("abort", claude.interrupt);
    try {
      return await use(claude);
    } finally {
      await claude.end();
      session.stop.signal.removeEventListener("abort", claude.interrupt);
    }
  });
}

function checkMayGoOn({ stop, host }: Session): void {
  stop.signal.throwIfAborted();
  if (host.ledger.leftUsd <= 0) throw host.ledger.budgetError();
}

function refusesCacheMark(error: unknown): boolean {
  return error instanceof RunnerError && error.code === "runner.api-error" && error.message.includes("cache_control");
}
