import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "@planwerk/core/fs";
import * as z from "zod";
import type { Place } from "../stages/place.js";
import type { Job } from "./job.js";
import type { State } from "./state.js";

/**
 * What a check or the set-up wrote is not committed. But that may be a tracked file, such as a lock file or a formatted
 * source, which a session then edits. Call it before the session; the function that it gives names those files afterwards.
 */
export async function watchLitter(
  { run }: Job,
  { litter }: State,
  { repository }: Place,
): Promise<() => Promise<string[]>> {
  const digestOf = (path: string): Promise<string> => readFile(join(repository.root, path)).then(digest, () => "");
  const before = await run.once("litter", z.array(z.tuple([z.string(), z.string()])), async () => {
    if (litter.length === 0) return [];
    const edited = new Set(
      (await repository.run(["diff", "--name-only", "--no-renames", "-z", "HEAD", "--"])).split("\0"),
    );
    const tracked = litter.filter((path) => edited.has(path));
    return Promise.all(tracked.map(async (path): Promise<[string, string]> => [path, await digestOf(path)]));
  });
  return async () =>
    (await Promise.all(before.map(async ([path, was]) => ((await digestOf(path)) === was ? [] : path)))).flat();
}
