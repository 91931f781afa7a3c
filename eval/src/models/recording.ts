import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { redactDeep, usageError } from "@planwerk/core";
import { ifExists, makePrivateDirectory, writePrivateFile } from "@planwerk/core/fs";
import { fanOut, type Runner, Usage } from "@planwerk/runner";
import * as z from "zod";
import { Conditions } from "../report.js";
import { readStored } from "../stored.js";
import { subjectsIn } from "./subjects.js";

const Session = z.object({ pass: z.string(), model: z.string(), subjects: z.array(z.string()), reply: z.unknown() });
export type Session = z.infer<typeof Session>;

/** The replies of one run of one case. */
const Recording = z.object({
  version: z.literal(1),
  case: z.string(),
  run: z.int().positive(),
  /** The digest of the case's sources. Its labels may change without spoiling the recording. */
  sources: z.string(),
  conditions: Conditions,
  sessions: z.array(Session),
  usage: Usage,
});
export type Recording = z.infer<typeof Recording>;

/** A runner that adds each reply to `sessions`. */
export function recordSessions(inner: Runner): { runner: Runner; sessions: Session[] } {
  const sessions: Session[] = [];
  const run: Runner["run"] = async (request) => {
    const result = await inner.run(request);
    const { name: pass, prompt } = request;
    sessions.push({ pass, model: result.model, subjects: subjectsIn(prompt.task), reply: redactDeep(result.reply) });
    return result;
  };
  return { runner: { ...inner, run, runAll: (requests) => fanOut(run, requests) }, sessions };
}

/** Replies that were paid for are never overwritten, nor mixed with another eval's. */
export async function prepareRecording(folder: string): Promise<void> {
  await makePrivateDirectory(folder);
  if ((await readdir(folder)).length > 0) {
    throw usageError("eval.recording-exists", `${folder} is not empty.`, "Give --record a folder of its own.");
  }
}

export function saveRecording(folder: string, recording: Omit<Recording, "version">): Promise<void> {
  const path = join(folder, `${recording.case}.run-${recording.run}.json`);
  return writePrivateFile(path, `${JSON.stringify({ version: 1, ...recording }, null, 2)}\n`);
}

export async function readRecordings(folder: string): Promise<Recording[]> {
  const recordings: Recording[] = [];
  for (const name of (await ifExists(readdir(folder))) ?? []) {
    if (/\.run-\d+\.json$/.test(name)) recordings.push(await readStored(join(folder, name), Recording, "a recording"));
  }
  return recordings;
}
