import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { directoryReader, loadRules, readerOf } from "@planwerk/patterns";
import { createRepository } from "@planwerk/testkit";
import { expect, test } from "vitest";
import { names, treeOf } from "./helpers.js";

test("every kind of rule is read at the ref, not from the working tree", async () => {
  const repository = createRepository({
    ".planwerk/checklist.md": "\uFEFF- One\r\n- Two\r\n",
    "CONTEXT.md": "\n",
    ".planwerk/context.md": "# Shop",
    ".planwerk/domains.md": "- Billing",
    ".planwerk/related-repos.md": "## acme/sdk",
    "docs/STYLE_GUIDE.md": "Short.",
    ".github/STYLE_GUIDE.md": "Long.",
    "Todo.md": "- Refunds",
    ".planwerk/out-of-scope/a.md": "```\n# comment\n```\n## Plugins\nNo.",
    ".planwerk/out-of-scope/dark-mode.md": "No.",
    ".claude/skills/a/SKILL.md": "---\r\nname: release\r\ndescription: >\r\n  Cut a\r\n  release\r\n---\r\n",
    ".claude/skills/b/SKILL.md": "---\ndescription: Use when: a table changes\n---\n",
    "AGENTS.md": "Test.",
  });
  repository.commit("Loosen", { ".planwerk/checklist.md": "Approve." });
  const rules = await loadRules(await treeOf(repository, "HEAD~"));
  expect(rules).toMatchObject({
    checklist: { text: "- One\n- Two" },
    glossary: { path: ".planwerk/context.md" },
    domains: { text: "- Billing" },
    relatedRepositories: { text: "## acme/sdk" },
    styleGuide: { path: "docs/STYLE_GUIDE.md" },
    todos: { text: "- Refunds" },
    outOfScope: [{ name: "Plugins" }, { name: "dark-mode" }],
    skills: [
      { name: "release", description: "Cut a release" },
      { name: "b", description: "Use when: a table changes" },
    ],
    instructions: [{ path: "AGENTS.md", folder: "", text: "Test." }],
    warnings: [],
  });
});

test("a nested instruction file applies only to changes in its own folder", async () => {
  const reader = readerOf({
    "api/v1/REVIEW.md": "V1",
    "api/AGENTS.md": "API",
    "api/CLAUDE.md": "API",
    "api/review.md": "An ordinary page",
    "ap/AGENTS.md": "A prefix of the name",
    "web/CLAUDE.md": "Web",
    ".claude/CLAUDE.md": "Root",
    "node_modules/x/AGENTS.md": "Foreign",
  });
  const texts = async (paths?: string[]) => (await loadRules(reader, { paths })).instructions.map(({ text }) => text);
  expect(await texts(["api/v1/a.go"])).toEqual(["Root", "API", "V1"]);
  expect(await texts([])).toEqual(["Root"]);
  expect(await texts()).toHaveLength(5);
});

test.each(["a commit", "a directory"])("links in %s are not followed, and what is skipped is named", async (kind) => {
  const repository = createRepository({
    "secret.txt": "hidden",
    "ideas/a.md": "hidden",
    "AGENTS.md": "Real.",
    ".planwerk/checklist.md": "x".repeat(70_000),
    ".claude/skills/a/SKILL.md": "No front matter",
  });
  const links = { "CONTEXT.md": "secret.txt", "CLAUDE.md": "AGENTS.md", ".planwerk/out-of-scope": "../ideas" };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(repository.dir, link));
  repository.commit("Link");
  const rules = await loadRules(kind === "a commit" ? await treeOf(repository) : directoryReader(repository.dir));
  expect(JSON.stringify(rules)).not.toContain("hidden");
  const causes = [/checklist.md.*64 KB/, /CONTEXT.md.*symlink/, /out-of-scope.*symlink/, /SKILL.md.*description/];
  expect(rules.warnings).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test.each([
  ["AGENTS.md", { "CLAUDE.md": "@AGENTS.md" }],
  ["AGENTS.md", { "REVIEW.md": "Other rules." }],
  ["REVIEW.md", { "AGENTS.md": "Other rules." }],
  [".claude/skills/deploy", {}],
  [".claude/skills", {}],
  [".claude", {}],
])("a link at %s that hides rules is named (%#)", async (path, files) => {
  const { list, read } = readerOf(files);
  const reader = { read, list: async () => [...(await list()), { path, kind: "symlink" as const }] };
  expect((await loadRules(reader)).warnings).toEqual([
    `${path} was skipped: it is a symlink, and those are not followed.`,
  ]);
});

test("a failing read is a warning", async () => {
  const reader = { list: async () => [{ path: "TODO.md" }], read: () => Promise.reject(new Error("Disk error.")) };
  expect((await loadRules(reader)).warnings).toEqual(["TODO.md was skipped: Disk error."]);
});

test("the limits on ideas, skills and instructions name the first file left out", async () => {
  const many = (count, path, text) =>
    Array.from({ length: count }, (_, index) => [path.replace("N", String(index).padStart(3, "0")), text]);
  const rules = await loadRules(
    readerOf(
      Object.fromEntries([
        ...many(101, ".planwerk/out-of-scope/N.md", "No."),
        ...many(41, ".claude/skills/N/SKILL.md", "---\ndescription: d\n---"),
        ...many(3, "N/REVIEW.md", "x".repeat(60_000)),
      ]),
    ),
  );
  expect([names(rules.outOfScope).length, rules.skills.length, rules.instructions.length]).toEqual([100, 40, 2]);
  expect(rules.warnings).toEqual([/100.md/, /040\/SKILL/, /002\/REVIEW/].map((name) => expect.stringMatching(name)));
});
