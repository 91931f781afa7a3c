import { linkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { directoryReader, openPatternSource, openWiki } from "@planwerk/patterns";
import { cleanEnvironment, createRepository, temporaryDirectory } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { afterAll, expect, test } from "vitest";

const github = await startGitHub();
afterAll(() => github.close());

const fullPages = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`memory/${1000 + index}.md`, "x".repeat(65_536)]));

test("the memory ends at 16 MB, and the first page left out is named", async () => {
  github.addRepository("acme/shop", createRepository({ "a.txt": "a" })).addWiki(fullPages(258));
  const address = { repository: "acme/shop", serverUrl: github.url, token: github.env.GH_TOKEN };
  const { memory, warnings } = await openWiki(address, { env: cleanEnvironment() });
  expect(memory).toHaveLength(256);
  expect(warnings).toEqual([expect.stringMatching(/1256\.md and later pages.*16 MB/)]);
});

test("a remote source with more than 64 MB of Markdown is refused", async () => {
  github.addRepository("acme/huge", createRepository(fullPages(1025)));
  const options = { env: cleanEnvironment(), serverUrl: github.url, token: async () => github.env.GH_TOKEN };
  await expect(openPatternSource("github:acme/huge", options)).rejects.toThrow("more than 64 MB");
});

test("a directory with more than 100,000 files is refused", async () => {
  const root = temporaryDirectory();
  // Hard links are quicker to make than files, and one file can have only so many.
  for (let index = 0; index <= 100_000; index++) {
    const original = index - (index % 1000);
    if (index === original) writeFileSync(join(root, `${index}`), "");
    else linkSync(join(root, `${original}`), join(root, `${index}`));
  }
  await expect(directoryReader(root).list()).rejects.toMatchObject({ code: "patterns.too-large", kind: "usage" });
});
