import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "@planwerk/core/fs";

/** Lends an empty private directory, and removes it however `use` ends. */
export async function withScratchDirectory<T>(env: Environment, use: (directory: string) => Promise<T>): Promise<T> {
  const directory = await mkdtemp(join(resolve(env.TMPDIR || tmpdir()), "planwerk-"));
  try {
    return await use(directory);
  } finally {
    await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}
