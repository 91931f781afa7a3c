import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { redact } from "@planwerk/core";
import { stateDirectory, writePrivateFile } from "@planwerk/core/fs";
import { BOUNDS } from "./bounds.js";
import { converse, type Host, type Session } from "./converse.js";
import { asRunnerError, cancelled, RunnerError } from "./errors.js";
import type { SessionRequest, SessionResult } from "./types.js";
import { repairPrompt } from "./wording.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs a session under its deadline, and accounts for it however it ends. */
export async function runSession<T>(request: SessionRequest<T>, host: Host): Promise<SessionResult<T>> {
  const { name, signal, timeoutMs = host.settings.timeoutMs } = request;
  if (signal?.aborted) throw cancelled();
  const account = host.ledger.open(name);
  const session: Session = {
    host,
    account,
    id: request.resume ?? request.sessionId ?? randomUUID(),
    outputs: [],
    stop: new AbortController(),
    emit: (progress) => request.onEvent?.({ pass: name, ...progress }),
  };
  const cancel = (): void => session.stop.abort(cancelled());
  signal?.addEventListener("abort", cancel);
  const deadline = setTimeout(() => session.stop.abort(timedOut(timeoutMs)), Math.min(timeoutMs, LONGEST_TIMER_MS));

  const [outcome] = await Promise.allSettled([obtainReply(request, session)]);
  clearTimeout(deadline);
  signal?.removeEventListener("abort", cancel);
  account.close();
  const usage = account.usage();
  session.emit({ type: "session-ended", status: outcome.status === "fulfilled" ? "done" : "failed", usage });
  if (outcome.status === "rejected") throw await withEvidence(outcome.reason, request, session);
  const model = usage.model ?? host.settings.tiers[request.tier].model;
  return { reply: outcome.value, model, models: account.models(), sessionId: session.id, usage };
}

async function obtainReply<T>(request: SessionRequest<T>, session: Session): Promise<T> {
  session.emit({ type: "session-started", ...session.host.settings.tiers[request.tier] });
  let reading = await converse(request, session);
  for (let attempt = 1; reading.status === "draft" && attempt <= BOUNDS.replyRepairs; attempt++) {
    session.emit({ type: "repairing", attempt, problem: redact(reading.problem) });
    const { name, cwd, reply } = request;
    const prompt = repairPrompt(reading.draft, reading.problem);
    reading = await converse(
      { name, cwd, reply, prompt, tier: "structure", access: "none" },
      { ...session, id: randomUUID() },
    );
  }
  if (reading.status === "valid") return reading.reply;
  const problem = reading.status === "draft" ? redact(reading.problem) : "The model gave no structured reply.";
  throw new RunnerError("runner.bad-reply", `The ${request.name} session ended without a valid reply. ${problem}`);
}

/** Adds what the session spent and wrote to its error. */
async function withEvidence(thrown: unknown, request: SessionRequest, session: Session): Promise<RunnerError> {
  const error = asRunnerError(thrown);
  const rawOutputPath = error.kind === "cancelled" ? undefined : await keepRawOutput(session);
  const message = rawOutputPath ? `${error.message}\nWhat the model wrote is in ${rawOutputPath}` : error.message;
  const usage = session.account.usage();
  const sessionId = request.access === "edit" && (usage.model || request.resume) ? session.id : undefined;
  return new RunnerError(error.code, message, {
    hint: error.hint,
    cause: error.cause,
    usage,
    rawOutputPath,
    sessionId,
  });
}

async function keepRawOutput({ outputs, host }: Session): Promise<string | undefined> {
  if (outputs.length === 0) return undefined;
  const path = join(stateDirectory(host.settings.env), "raw-output", `${randomUUID()}.txt`);
  // A full disk must not hide why the session failed.
  return writePrivateFile(path, `${outputs.map(redact).join("\n\n")}\n`).then(
    () => path,
    () => undefined,
  );
}

function timedOut(timeoutMs: number): RunnerError {
  const time = timeoutMs >= 120_000 ? `${Math.round(timeoutMs / 60_000)} minutes` : `${timeoutMs / 1000} s`;
  return new RunnerError("runner.timeout", `The session did not finish within ${time}.`);
}
