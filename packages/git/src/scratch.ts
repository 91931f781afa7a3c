import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { GitOptions } from "./run.js";

export interface Scratch {
  path: string;
  dispose(): Promise<void>;
}

/** A private temporary directory. It is removed at once if `fill` fails, and otherwise by `dispose`. */
export async function inScratch<T>({ env }: GitOptions, fill: (scratch: Scratch) => Promise<T>): Promise<T> {
  const path = await mkdtemp(join(env?.TMPDIR || tmpdir(), "planwerk-"));
  const dispose = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    return await fill({ path, dispose });
  } catch (error) {
    await dispose();
    throw error;
  }
}
