import { fileURLToPath } from "node:url";
import { directoryReader, loadPatterns, readLayer, renderPatternIndex, renderPatterns } from "@planwerk/patterns";
import { expect, test } from "vitest";

test("every file of the catalog is a complete pattern, and is loaded", async () => {
  const reader = directoryReader(fileURLToPath(new URL("../catalog", import.meta.url)));
  const { patterns, faults, advice } = await readLayer({ source: "built-in", reader });
  expect([...faults, ...advice]).toEqual([]);
  expect((await loadPatterns()).patterns).toEqual(patterns);
});

test("sources stay out of prompts", async () => {
  const { patterns } = await loadPatterns();
  const addresses = patterns.flatMap(({ sources }) => sources.map(({ url }) => url));
  expect(addresses).not.toEqual([]);
  for (const url of addresses) expect(renderPatterns(patterns) + renderPatternIndex(patterns)).not.toContain(url);
});

test.each(
  Object.entries({
    typescript: 15,
    go: 15,
    kubernetes: 15,
    python: 10,
    rust: 10,
    java: 10,
    helm: 8,
    docker: 6,
    "github-actions": 6,
  }),
)("%s has at least %i patterns", async (tag, least) => {
  const { patterns } = await loadPatterns();
  expect(patterns.filter(({ applies_when }) => applies_when.includes(tag)).length).toBeGreaterThanOrEqual(least);
});
