import { lstat, rm } from "node:fs/promises";
import { join } from "node:path";
import { usageError } from "@planwerk/core";
import { ifExists, makePrivateDirectory, readText, writePrivateFile } from "@planwerk/core/fs";
import { directoryReader } from "@planwerk/patterns";
import * as z from "zod";
import { type Pages, readPages } from "../stages/wiki-pages.js";

const FOLDER = ".planwerk-brain-sync";
const STATE_FILE = "state.json";

const State = z.object({
  format: z.literal(1),
  repository: z.string(),
  wiki: z.string(),
  /** The finished units, each with the members that it had then. */
  units: z.record(z.string(), z.array(z.string())),
  /** For each page, the digest of the wiki's text that the local text started from. */
  bases: z.record(z.string(), z.string()),
  diverged: z.array(z.string()),
});

/** A bootstrap's progress and its pages, in a folder where a person can read and edit them. */
export interface WorkingSet {
  directory: string;
  state: z.infer<typeof State>;
}

export function workingDirectory(cwd: string): string {
  return join(cwd, FOLDER);
}

/** Writes nothing. */
export async function readWorkingSet(directory: string, repository: string, wiki: string): Promise<WorkingSet> {
  // A checkout could bring this folder along, with links that lead our writes elsewhere.
  if ((await ifExists(lstat(directory)))?.isSymbolicLink()) throw unusable(directory, "is a symbolic link");
  const text = await ifExists(readText(join(directory, STATE_FILE)));
  if (text === undefined) {
    return { directory, state: { format: 1, repository, wiki, units: {}, bases: {}, diverged: [] } };
  }
  const state = parseState(text);
  if (!state) throw unusable(directory, `has a ${STATE_FILE} that is damaged or from another version`);
  if (`${state.repository} ${state.wiki}`.toLowerCase() !== `${repository} ${wiki}`.toLowerCase()) {
    throw unusable(directory, `belongs to ${state.repository} and the wiki of ${state.wiki}`);
  }
  return { directory, state };
}

export async function createWorkingDirectory(directory: string): Promise<void> {
  await makePrivateDirectory(directory);
  await writePrivateFile(join(directory, ".gitignore"), "*\n");
}

export function saveState({ directory, state }: WorkingSet): Promise<void> {
  return writePrivateFile(join(directory, STATE_FILE), `${JSON.stringify(state, null, 2)}\n`);
}

/** The pages as they are on disk now. One that cannot be read stops the run, which would otherwise write over it. */
export async function readLocalPages({ directory }: WorkingSet): Promise<Pages> {
  const refuse = (message: string): never => {
    throw usageError("brain.bad-page", `In ${directory}, ${message}`, "Mend or remove it, then run the command again.");
  };
  const reader = directoryReader(directory);
  const link = (await reader.list()).find(({ kind }) => kind === "symlink");
  if (link) refuse(`${link.path} is a symbolic link.`);
  return readPages(reader, refuse);
}

export function writeLocalPage({ directory }: WorkingSet, path: string, text: string | undefined): Promise<void> {
  const file = join(directory, path);
  return text === undefined ? rm(file, { force: true }) : writePrivateFile(file, text);
}

function parseState(text: string): WorkingSet["state"] | undefined {
  try {
    return State.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function unusable(directory: string, problem: string): Error {
  return usageError("brain.bad-state", `${directory} ${problem}.`, "Move it away, or run from another directory.");
}
