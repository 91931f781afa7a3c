import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loadPatterns, openWiki, renderMemoryIndex, renderMemoryPages, writeWikiPages } from "@planwerk/patterns";
import { cleanEnvironment, cloneRepository, createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { names, pattern } from "./helpers.js";

const github = await startGitHub();
afterEach(() => github.heal());
afterAll(() => github.close());

const code = createRepository({ "a.txt": "a" });
let count = 0;
function setUp(pages?: Record<string, string>, links: Record<string, string> = {}) {
  const remote = github.addRepository(`acme/shop${count++}`, code);
  const wiki = pages && remote.addWiki(pages);
  if (wiki && Object.keys(links).length > 0) {
    const clone = cloneRepository(wiki.dir);
    for (const [link, target] of Object.entries(links)) symlinkSync(target, join(clone.dir, link));
    clone.commit("Link");
    wiki.fetch(clone.dir, "HEAD:refs/heads/master");
  }
  const address = { repository: remote.nameWithOwner, serverUrl: github.url, token: github.env.GH_TOKEN };
  return { remote, wiki, address, env: cleanEnvironment() };
}

describe("reading", () => {
  test("a wiki is pinned to a commit, and costs one request until it moves", async () => {
    const { remote, wiki, address, env } = setUp({ "review_patterns/a.md": pattern("Old"), "Home.md": "Hello" });
    const before = await openWiki(address, { env });
    expect(before.commit).toBe(wiki.git("rev-parse", "master"));

    github.requests.length = 0;
    await openWiki(address, { env });
    expect(github.requests.filter(({ operation }) => operation === "refs")).toHaveLength(1);

    remote.addWiki({ "review_patterns/a.md": pattern("New") });
    const patternsOf = async ({ files }) => names((await loadPatterns({ builtIn: false, wiki: files })).patterns);
    expect(await patternsOf(before)).toEqual(["Old"]);
    expect(await patternsOf(await openWiki(address, { env }))).toEqual(["New"]);
    expect(await patternsOf(await openWiki(address, { env, ref: before.commit.slice(0, 7) }))).toEqual(["Old"]);
    await expect(openWiki(address, { env, ref: "nope" })).rejects.toThrow("could not be fetched at nope");
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test("a wiki with no first page is empty; one that cannot be reached is an error", async () => {
    const { remote, address, env } = setUp();
    const empty = { commit: undefined, memory: [], warnings: [expect.stringContaining("is empty")] };
    expect(await openWiki(address, { env })).toMatchObject(empty);
    const anonymous = { ...address, token: undefined };
    await expect(openWiki(anonymous, { env })).rejects.toThrow("your token may not read it");
    remote.isPrivate = false;
    expect(await openWiki(anonymous, { env })).toMatchObject(empty);
    await expect(openWiki({ ...address, repository: "acme/typo" }, { env })).rejects.toThrow("no repository acme/typo");
    await expect(openWiki({ ...address, token: "expired" }, { env })).rejects.toThrow("could not be fetched");
    github.fail("502-before", { on: "refs" });
    await expect(openWiki(address, { env })).rejects.toMatchObject({ code: "wiki.unreachable" });
  });

  test("the memory index has a line for each regular page", async () => {
    const { address, env } = setUp(
      {
        "Home.md": "hidden",
        "memory/b.md": "\uFEFF# Money\r\n\r\n**Summary:** Cents, never floats.\r\n",
        "memory/a.md": "```\n# no title\n```\nNo summary is taken from prose.",
        "memory/c.md": `# ${"é".repeat(200)}`,
        "memory/deep/d.md": "# Nested",
        "memory/huge.md": "x".repeat(70_000),
        "memory/two\nlines.md": "# Forged",
      },
      { "memory/link.md": "../Home.md" },
    );
    const { memory, warnings } = await openWiki(address, { env });
    expect(renderMemoryIndex(memory)).toEqual({
      text: `- a.md: a\n- b.md: Money | Cents, never floats.\n- c.md: ${"é".repeat(150)}`,
      unlisted: 0,
    });
    expect(warnings).toEqual([/huge.md/, /link.md/, /two lines.md/].map((name) => expect.stringMatching(name)));
  });

  test("listings stop at 64 KB and count what they leave out", () => {
    const page = { title: "t".repeat(300), summary: "s".repeat(300), text: "x".repeat(1000) };
    const pages = Array.from({ length: 200 }, (_, index) => ({ ...page, file: `${1000 + index}.md` }));
    expect(renderMemoryIndex(pages).unlisted).toBe(200 - Math.floor(65_536 / 615));
    expect(renderMemoryPages(pages).unlisted).toBe(200 - Math.floor(65_536 / 1016));
  });
});

describe("writing", () => {
  const add = (path, text = "New") => ({ path, text, expected: null });

  test("only pages that still are what was seen change, and none outside the two folders", async () => {
    const pages = { "memory/a.md": "A\r\n", "memory/b.md": "B", "memory/edited.md": "Theirs", "Home.md": "Hello" };
    const { wiki, address, env } = setUp(pages, { review_patterns: "memory" });
    const refused = ["memory/../Home.md", "Home2.md", "memory/.git/a.md", "memory/A.md", "review_patterns/x.md"];
    const result = await writeWikiPages(
      address,
      [
        { path: "memory/a.md", text: "A2", expected: "A\n" },
        { path: "memory/b.md", text: null, expected: "B" },
        add("memory/größe.md", `Token ${address.token}`),
        { path: "memory/edited.md", text: null, expected: "Ours" },
        add("memory/edited.md"),
        ...refused.map((path) => add(path)),
      ],
      { env, message: "Record lessons" },
    );
    expect(result.commit).toBe(wiki.git("rev-parse", "master"));
    expect(result.applied).toEqual(["memory/a.md", "memory/b.md", "memory/größe.md"]);
    expect(result.skipped.map(({ path }) => path)).toEqual(["memory/edited.md", "memory/edited.md", ...refused]);
    expect(wiki.git("diff", "--name-status", "master~", "master").match(/^\w/gm)).toEqual(["M", "D", "A"]);
    expect(wiki.read("master", "memory/größe.md")).not.toContain(address.token);
  });

  test.each(["502-before", "drop-after"])("a push that fails with %s ends as one commit", async (fault) => {
    const { wiki, address, env } = setUp({ "Home.md": "Hello" });
    github.fail(fault, { on: "push" });
    const { applied } = await writeWikiPages(address, [add("memory/a.md")], { env, message: "Add" });
    expect(applied).toEqual(["memory/a.md"]);
    expect(wiki.git("log", "--format=%s", "master")).toBe("Add\nEdit pages");
  });

  test("a wiki that may not be written, or has no page, says so", async () => {
    const { address, env } = setUp({ "Home.md": "Hello" });
    github.addUser("reader", "read");
    const token = github.envFor({ login: "reader" }).GH_TOKEN;
    const write = (to) => writeWikiPages(to, [add("memory/a.md")], { env, message: "Add" });
    await expect(write({ ...address, token })).rejects.toMatchObject({ code: "wiki.push-failed" });
    await expect(write(setUp().address)).rejects.toMatchObject({ code: "wiki.empty" });
  });
});
