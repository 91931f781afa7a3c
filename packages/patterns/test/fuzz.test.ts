import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  detectTags,
  loadMemory,
  loadPatterns,
  loadRules,
  openPatternSource,
  patternFiles,
  readerOf,
  readLayer,
  renderMemoryIndex,
  renderPatternIndex,
  renderPatterns,
} from "@planwerk/patterns";
import { cleanEnvironment, createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { names, pattern } from "./helpers.js";

const HEADERS = ["Severity", "Applies-When", "Sources", "Detection-Hint", "Summary"].map((key) => `\n**${key}**: `);
const MARKS = ["# Review Pattern: ", "description: ", "name: ", "\n## ", "```", "---", "(https://a.test)", "- ", "go"];
const piece = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...HEADERS, ...MARKS, ..."\n\n\r  \t,:#*|>[{\"'\\\u2028\uFEFF") },
  fc.string({ unit: "binary", maxLength: 3 }),
);
const scrawl = fc.array(piece, { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
const check = (seed, ...property) => fc.assert(fc.asyncProperty(...property), { seed, numRuns: 400 });

test("any pattern file loads or is named, and takes one line of the index and one file", () =>
  check(1, fc.constantFrom("", "# Review Pattern: A"), scrawl, async (title, text) => {
    const repository = readerOf({ ".planwerk/review_patterns/a.md": title + text });
    const { patterns, warnings } = await loadPatterns({ builtIn: false, repository });
    expect(patterns.length + warnings.length).toBeGreaterThan(0);
    for (const { name, severity } of patterns) {
      expect(renderPatterns(patterns)).toContain(`### ${name} (${severity}`);
      expect(renderPatternIndex(patterns)).toMatch(/^- [a-z\d-]+\.md: .+$/);
      expect(Object.keys(patternFiles(patterns))).toEqual([expect.stringMatching(/^[a-z\d-]+\.md$/)]);
    }
  }));

test("any memory page takes at most one short line of the index", () =>
  check(2, scrawl, async (text) => {
    const pages = await loadMemory(readerOf({ "memory/a.md": text }), () => {});
    expect(renderMemoryIndex(pages).text).toMatch(/^(?:- a\.md: .{0,603})?$/);
  }));

test("any skill or rejected idea has a name of one line, or is named in a warning", () =>
  check(3, scrawl, async (text) => {
    const reader = readerOf({
      ".claude/skills/a/SKILL.md": `---\ndescription: ${text}\n---\n`,
      ".planwerk/out-of-scope/a.md": text,
      "a.yaml": text,
    });
    const { skills, outOfScope, warnings } = await loadRules(reader);
    expect(skills.length + outOfScope.length + warnings.length).toBe(2);
    for (const { name, description = "" } of [...skills, ...outOfScope]) expect(name + description).toMatch(/^.*$/);
    expect(await detectTags(reader)).toEqual(["markdown"]);
  }));

test.each([
  ["plain, with a colon", "Use when: a table changes", "Use when: a table changes"],
  ["wrapped", "Cut\n  a release\nother: x", "Cut a release"],
  ["followed by a comment", "Cut release #2 # why\n  # and when", "Cut release #2"],
  ["a block after a comment", "> # why\n  Cut # of them", "Cut # of them"],
  ["a block", "|-\n  Cut\n\n  a release", "Cut a release"],
  ["quoted", '"Say \\"cut\\"" # why', 'Say "cut"'],
  ["in single quotes", "'It''s\n  due'", "It's due"],
  ["only opening with a quote", '"Cut" means tag', '"Cut" means tag'],
  ["beside brackets that nest without end", `Cut\nother: ${"[".repeat(60_000)}`, "Cut"],
])("a skill's description may be %s", async (_, typed, description) => {
  const { skills } = await loadRules(readerOf({ ".claude/skills/a/SKILL.md": `---\ndescription: ${typed}\n---` }));
  expect(skills).toMatchObject([{ name: "a", description }]);
});

test("a secret that straddles the cut of a summary leaves no part behind", async () => {
  const text = `# A\n**Summary**: ${"word ".repeat(56)}ghp_${"a1B2".repeat(9)}`;
  const [{ summary }] = await loadMemory(readerOf({ "memory/a.md": text }), () => {});
  expect(summary).toMatch(/word \[REDACTED/);
});

test("a cached source with any value missing or of another type is still read right", async () => {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  github.addRepository("acme/rules", createRepository({ "a.md": pattern("A") }));
  const env = cleanEnvironment();
  const options = { env, serverUrl: github.url, token: async () => github.env.GH_TOKEN };
  const load = async () => names((await readLayer(await openPatternSource("github:acme/rules", options))).patterns);
  await load();
  const folder = join(env.HOME, ".cache/planwerk/patterns");
  const file = join(folder, readdirSync(folder)[0]);
  const good = JSON.parse(readFileSync(file, "utf8"));
  const files = [[null], [{}], [{ path: "a.md", text: 7 }], "a.md"];
  for (const bad of [null, { ...good, fetched_at: "x" }, ...files.map((files) => ({ ...good, files }))]) {
    writeFileSync(file, JSON.stringify(bad));
    expect(await load()).toEqual(["A"]);
  }
});

test("any remote address is refused with a message of ours that holds no password", () => {
  const piece = fc.constantFrom(..."@:/#%[]?. -a", "..", "${X}", "${NONE}", "acme/rules", "localhost", "\u00e9");
  const rest = fc.array(piece, { maxLength: 8 }).map((parts) => parts.join(""));
  // Without git on the path, an address that is well formed is not fetched either.
  const env = cleanEnvironment({ PATH: "/nowhere", X: "a/b" });
  const start = fc.constantFrom("github:", "git+https://", "git+http://bot:hunter2@", "https://bot:hunter2@");
  return check(4, start, rest, async (scheme, more) => {
    const error = await openPatternSource(scheme + more, { env, expand: true }).catch((error) => error);
    expect(error.code, error.stack).toMatch(/^patterns\./);
    expect(error.message).not.toContain("hunter2");
  });
});
