import { randomUUID } from "node:crypto";
import { digest } from "@planwerk/core/fs";
import { resumeReadingTask } from "@planwerk/prompts";
import type { Runner, SessionOutcome, SessionRequest } from "@planwerk/runner";
import * as z from "zod";
import type { Run } from "../runs/run.js";
import { throughRunAll } from "./metered.js";

/** After any other failure the transcript may be the cause, so the next try starts afresh. */
const INTERRUPTIONS = /^runner\.(?:rate-limit|no-credit|budget|timeout|cancelled)$/;

/** A runner whose read-only sessions go on with what they had read when a limit, a deadline or a kill ended them. */
export function resumingReaders(runner: Runner, run: Run): Runner {
  const runAll = async <T>(requests: readonly SessionRequest<T>[]): Promise<SessionOutcome<T>[]> => {
    const keys = requests.map((request) => keyOf(request, run));
    const outcomes = await runner.runAll(requests.map((request, at) => recorded(request, keys[at], run)));
    return Promise.all(
      outcomes.map(async (outcome, at) => {
        const [request, key] = [requests[at] as SessionRequest<T>, keys[at]];
        const code = outcome.status === "failed" ? outcome.error.code : "";
        if (!key || !run.recall(key, z.string()) || INTERRUPTIONS.test(code)) return outcome;
        run.keep(key, null);
        return code === "runner.session-not-found" ? ((await runAll([request]))[0] as SessionOutcome<T>) : outcome;
      }),
    );
  };
  return throughRunAll(runner, runAll);
}

/** The system prompt is left out, because it names temporary directories. */
function keyOf({ name, access, prompt }: SessionRequest, run: Run): string | undefined {
  if (access !== "read-only") return undefined;
  return run.scoped(`${name}/${digest(`${prompt.shared}\n${prompt.task}`).slice(0, 16)}/session`);
}

function recorded<T>(request: SessionRequest<T>, key: string | undefined, run: Run): SessionRequest<T> {
  if (!key) return request;
  const resume = run.recall(key, z.string());
  if (!resume) return { ...request, ...recordingId(run, key, request.onEvent) };
  const task = resumeReadingTask(request.cwd, request.addDirs ?? []);
  return { ...request, resume, prompt: { system: request.prompt.system, task } };
}

/** An id that is kept under `key` once the model has answered, so a session that is resumed was surely given its task. */
export function recordingId<Event extends { type: string }>(
  run: Run,
  key: string,
  listener: ((event: Event) => void) | undefined,
): { sessionId: string; onEvent(event: Event): void } {
  const sessionId = randomUUID();
  return {
    sessionId,
    onEvent(event) {
      if (event.type === "response-started" && run.recall(key, z.string()) !== sessionId) run.keep(key, sessionId);
      listener?.(event);
    },
  };
}
