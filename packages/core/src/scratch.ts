import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "./fs.js";

interface Place {
  /** Its `TMPDIR` says where. */
  env?: Environment;
}

/** Lends an empty private directory, and removes it however `use` ends. */
export function withScratch<T>(place: Place, use: (path: string) => Promise<T>): Promise<T> {
  return keepScratch(place, async ({ path, dispose }) => {
    const result = await use(path);
    await dispose();
    return result;
  });
}

/** An empty private directory that outlives `fill`. It is removed at once if `fill` fails, and otherwise by `dispose`. */
export async function keepScratch<T>(
  { env }: Place,
  fill: (scratch: { path: string; dispose(): Promise<void> }) => Promise<T>,
): Promise<T> {
  // The path goes to children that work in other folders, so a relative TMPDIR would mislead them.
  const path = await mkdtemp(join(resolve(env?.TMPDIR || tmpdir()), "planwerk-"));
  const dispose = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    return await fill({ path, dispose });
  } catch (error) {
    await dispose();
    throw error;
  }
}
