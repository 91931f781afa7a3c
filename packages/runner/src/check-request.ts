import { stat } from "node:fs/promises";
import { ifExists } from "@planwerk/core/fs";
import { RunnerError } from "./errors.js";
import { replySchema } from "./reply.js";
import type { SessionRequest } from "./types.js";

/** The schema is one argument, and Linux refuses one of 128 KB. */
const LARGEST_SCHEMA_BYTES = 100_000;

/** Refuses, before anything is spent, what Claude Code would ignore silently or fail on obscurely. */
export async function checkRequest(request: SessionRequest): Promise<void> {
  const { access, cwd, addDirs = [], prompt, timeoutMs = 1 } = request;
  const refuse = (problem: string): never => {
    throw new RunnerError("runner.bad-request", `The ${request.name} session cannot start: ${problem}.`);
  };
  if (!prompt.task.trim()) refuse("its task is empty");
  if (!(timeoutMs > 0)) refuse("its timeout is not above 0");
  if (request.resume && access === "none") refuse("a session without tools cannot be resumed");
  if (Buffer.byteLength(JSON.stringify(replySchema(request.reply))) > LARGEST_SCHEMA_BYTES) {
    refuse(`its reply schema is larger than ${LARGEST_SCHEMA_BYTES / 1000} KB`);
  }
  for (const directory of access === "none" ? [] : [cwd, ...addDirs]) {
    if (!(await ifExists(stat(directory)))?.isDirectory()) refuse(`${directory} is not a directory`);
  }
}
