import { existsSync, readdirSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { cacheDirectory, keepScratch, withScratch } from "@planwerk/core/fs";
import { temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { expect, test } from "vitest";

test.each([withScratch, keepScratch])("a scratch folder is gone after a failure (%#)", async (scratch) => {
  const env = { TMPDIR: temporaryDirectory() };
  await expect(scratch({ env }, () => Promise.reject(new Error("no room")))).rejects.toThrow("no room");
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test("a lent folder goes when the work ends, and a kept one when it is disposed of", async () => {
  const lent = await withScratch({}, async (path) => {
    writeFiles(path, { "deep/file": "text" });
    return path;
  });
  expect(existsSync(lent)).toBe(false);

  const kept = await keepScratch({}, async (scratch) => scratch);
  expect(existsSync(kept.path)).toBe(true);
  await kept.dispose();
  expect(existsSync(kept.path)).toBe(false);
});

test("a relative TMPDIR gives a path that holds in any folder", async () => {
  const env = { TMPDIR: relative(process.cwd(), temporaryDirectory()) };
  expect(await withScratch({ env }, async (path) => isAbsolute(path))).toBe(true);
});

test.each([
  ["/var/cache", "/var/cache/planwerk"],
  ["", "/home/a/.cache/planwerk"],
  ["~/.cache", "/home/a/.cache/planwerk"],
])("with XDG_CACHE_HOME=%j the cache is in %s", (XDG_CACHE_HOME, path) => {
  expect(cacheDirectory({ HOME: "/home/a", XDG_CACHE_HOME })).toBe(path);
});
