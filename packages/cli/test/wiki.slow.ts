import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { runCli, temporaryDirectory } from "@planwerk/testkit";
import { call, refuse, reply } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { WikiSync } from "@planwerk/workflows/sync";
import { describe, expect, onTestFinished, test } from "vitest";
import { asked, hostedProject, memoryPage, patternPage } from "./analysis.js";
import { host, model } from "./implementing.js";
import { overrun, scenario } from "./shop.js";
import { atTerminal } from "./terminal.js";

test("a secret in the wiki reaches no output, prompt, session folder or commit", async () => {
  const canary = `ghp_${"Cana1ry9".repeat(4)}abcd`;
  const wiki = {
    "memory/keys.md": memoryPage(`Keys ${canary}`, canary),
    [`memory/${canary}.md`]: memoryPage("Named"),
    "review_patterns/keys.md": patternPage(`Keys ${canary}`, `**Applies-When**: ${canary}\n`),
    [`review_patterns/${canary}.md`]: patternPage("Named"),
  };
  const entries = ({ turn, text }) =>
    turn === 0
      ? call("Read", { file_path: `${/under memory\/ are in (\S+),/.exec(text)[1]}/keys.md` })
      : reply({ entries: [] });
  const { api, origin, run } = await hostedProject({ entries }, { wiki, inClone: true });
  const commands = [
    "brain memory --wiki --format json",
    "brain memory --wiki keys",
    "patterns list --wiki --all",
    "patterns show keys --wiki --format json",
    "extract --all",
  ];
  for (const command of commands) {
    const { code, stdout, stderr } = await run(...command.split(" "));
    expect([code, stdout + stderr], command).toEqual([0, expect.stringContaining("[REDACTED")]);
    expect(stdout + stderr, command).not.toMatch(/cana1ry/i);
  }
  await run("sync");
  expect(api.requests.at(-1).toolResults[0].text).toContain("# Keys [REDACTED");
  expect(origin.pulls).toHaveLength(1);
  const written = [api.requests, origin.pulls[0].body, origin.bare.git("log", "--all", "--patch")];
  expect(JSON.stringify(written)).not.toMatch(/cana1ry/i);
});

describe("extract", () => {
  const wiki = {
    "review_patterns/bounds.md": patternPage("Bounds", "**Category**: technology\n"),
    "review_patterns/Money.md": `\uFEFF${patternPage("Money").replaceAll("\n", "\r\n")}`,
    "review_patterns/notes.md": "Not a pattern.\n",
  };
  const BOUNDS = ".planwerk/review_patterns/bounds.md";
  const MONEY = ".planwerk/review_patterns/Money.md";
  const branch = "planwerk-agent/extract-review-patterns";

  test("opens one pull request, adds to it, and starts afresh once it is closed", async () => {
    const { api, origin, run, json } = await hostedProject({}, { wiki });
    expect(await run("extract", "acme/shop")).toMatchObject({ code: 2, stderr: expect.stringContaining("--all") });
    expect((await run("extract", "acme/shop", "--pattern", "notes")).stderr).toContain("It has: Money, bounds.");

    await run("extract", "acme/shop", "--pattern", "bounds.md");
    expect(await json("extract", "acme/shop", "--all")).toMatchObject({
      code: 0,
      applied: [MONEY, BOUNDS],
      pull_request: origin.pulls[0].url,
    });
    expect(origin.bare.read(branch, BOUNDS)).toBe(wiki["review_patterns/bounds.md"]);
    expect(origin.bare.git("rev-list", "--count", `main..${branch}`)).toBe("2");

    origin.pulls[0].close();
    await run("extract", "acme/shop", "--pattern", "money");
    expect(origin.bare.files(branch)).toEqual([MONEY, "src/cart.js"]);
    expect([origin.pulls.length, api.requests.length]).toEqual([2, 0]);
  });

  test("--local writes what a person picks, and replaces a file only with --overwrite", async () => {
    const shop = await hostedProject({}, { wiki, inClone: true, files: { [BOUNDS]: "Ours.\n" } });
    const { local, run, origin } = shop;
    expect((await atTerminal(shop, ["extract", "--local"], [["Which patterns", " \r"]])).code).toBe(0);
    expect(local.read(MONEY)).toBe(patternPage("Money"));

    const again = (...flags) => run("extract", "--local", "--force", "--all", ...flags);
    expect(await again()).toMatchObject({ code: 3, stdout: expect.stringContaining("Add --overwrite") });
    expect(local.read(BOUNDS)).toBe("Ours.\n");
    expect((await again("--overwrite")).code).toBe(0);
    expect([local.read(BOUNDS), origin.pulls]).toEqual([wiki["review_patterns/bounds.md"], []]);
  });

  test("--to-catalog needs planwerk's checkout and sets the category; no mode writes through a link", async () => {
    const { local, run } = await hostedProject({}, { wiki, inClone: true });
    expect((await run("extract", "acme/shop", "--all", "--to-catalog")).code).toBe(2);
    local.write({ "packages/patterns/catalog/go/a.md": patternPage("A") });
    await run("extract", "acme/shop", "--all", "--to-catalog");
    expect(local.read("packages/patterns/catalog/review/bounds.md")).toBe(
      patternPage("Bounds", "**Category**: review\n"),
    );
    expect(local.read("packages/patterns/catalog/review/Money.md")).toContain(
      "Money\n\n**Category**: review\n**Detection-Hint**",
    );

    symlinkSync(temporaryDirectory(), join(local.dir, ".planwerk"));
    expect((await run("extract", "--local", "--force", "--all")).stdout).toContain("(.planwerk is in its way)");
  });
});

describe("sync", () => {
  const wiki = {
    "memory/gone.md": memoryPage("Gone", "See `src/legacy.js`."),
    "memory/edited.md": memoryPage("Edited", "Call `oldTotal()`."),
    "memory/true.md": memoryPage("True", "See `src/cart.js`."),
    "review_patterns/a.md": patternPage("A"),
    "review_patterns/b.md": patternPage("B"),
  };
  const flag = (path, more) => ({ path, reason: "It is so.", confidence: "verified", ...more });
  const stale = (name, ...missing) => flag(`memory/${name}.md`, { classification: "stale", missing });
  const twin = (name, other) =>
    flag(`review_patterns/${name}.md`, { classification: "redundant", superseded_by: `review_patterns/${other}.md` });
  const entries = [
    stale("gone", "src/legacy.js"),
    stale("edited", "oldTotal()"),
    stale("true", "src/cart.js"),
    twin("a", "b"),
    twin("b", "a"),
    stale("../Home", "x"),
  ];

  test("reports by default, judges the default branch, and deletes nothing that a person declines", async () => {
    const shop = await hostedProject({ entries: { entries } }, { wiki, inClone: true });
    const { api, local, origin, run, json } = shop;
    local.commit("Not pushed", { "src/cart.js": null });
    const result = WikiSync.parse(await json("sync"));
    expect(result.entries.map(({ path, kept_because }) => [path, kept_because])).toEqual([
      ["memory/gone.md", undefined],
      ["memory/edited.md", undefined],
      ["memory/true.md", "src/cart.js exists"],
      ["review_patterns/a.md", undefined],
      ["review_patterns/b.md", "it replaces a page that goes"],
    ]);
    expect((await run("sync", "--prune")).code).toBe(2);
    const declined = await atTerminal(shop, ["sync", "--prune"], [["Delete these pages", "\r"]]);
    expect(declined).toMatchObject({ code: 0, stdout: expect.stringContaining("**Can be pruned.**") });
    expect([origin.wiki.files("master").length, api.sessions().length]).toEqual([6, 2]);
  });

  test("prunes only the pages that are still what the analysis saw", async () => {
    const meanwhile = () => {
      origin.addWiki({ "memory/edited.md": memoryPage("Mended"), "review_patterns/b.md": null });
      return reply({ entries });
    };
    const { origin, json } = await hostedProject({ entries: meanwhile }, { wiki });
    expect(await json("sync", "acme/shop", "--apply", "--yes")).toMatchObject({
      code: 3,
      pruned: {
        applied: ["memory/gone.md"],
        skipped: [
          { path: "memory/edited.md", reason: "it changed since it was read" },
          { path: "review_patterns/a.md", reason: "review_patterns/b.md changed since it was read" },
        ],
      },
    });
    expect(origin.wiki.files("master")).toEqual([
      "Home.md",
      "memory/edited.md",
      "memory/true.md",
      "review_patterns/a.md",
    ]);
  });
});

describe("capture", () => {
  const findings = { findings: [{ ...overrun, severity: "WARNING" }], summary: "A cart." };
  const page = (path, text) => ({ path, text, reason: "It can recur." });
  const BOUNDS = page("review_patterns/Loop Bounds!.md", patternPage("Loop bounds"));
  const LESSON = page("memory/sentinel.md", memoryPage("Sentinel"));

  test("an audit proposes patterns, and writes the very pages it showed only behind the gate", async () => {
    const shop = await hostedProject({ findings, pages: { pages: [BOUNDS, LESSON] } }, { wiki: {}, inClone: true });
    const { api, origin, run, json } = shop;
    const path = "review_patterns/loop-bounds.md";
    expect((await json("audit", "--wiki", "--no-capture")).capture).toBeUndefined();
    expect(await run("audit", "--wiki", "--capture-wiki")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`## Captured Knowledge\n\n### \`${path}\`\n\nProposed for the wiki.`),
      stderr: expect.stringContaining("Add --yes"),
    });
    await run("audit", "--wiki", "--yes");
    await atTerminal(shop, ["audit", "--wiki", "--capture-wiki"], [["Write these pages", "\r"]]);
    expect(origin.wiki.files("master")).toEqual(["Home.md"]);

    expect((await json("audit", "--wiki", "--capture-wiki", "--yes")).capture.written.applied).toEqual([path]);
    expect(origin.wiki.read("master", path)).toBe(`<!-- planwerk-agent: captured from acme/shop -->\n\n${BOUNDS.text}`);
    expect(asked(api, "pages")).toHaveLength(1);
  });

  test("implement turns its plan and report into memory pages", async () => {
    const github = await startGitHub();
    onTestFinished(() => github.close());
    const { origin, issue, cwd } = host(github);
    origin.addWiki({ "Home.md": "Welcome.\n" });
    const script = (request) => (request.schemaKeys.includes("pages") ? reply({ pages: [LESSON] }) : model()(request));
    const { api, run } = await scenario(cwd, script, github.env);
    const { code } = await run(
      "implement",
      issue.reference,
      "--no-review",
      "--no-simplify",
      "--wiki",
      "--capture-wiki",
      "--yes",
    );
    expect(code).toBe(0);
    expect(asked(api, "pages")[0].text).toMatch(/<plan>[\s\S]*<report>/);
    expect(origin.wiki.read("master", LESSON.path)).toContain("captured from acme/shop#1 -->");
    expect(issue.comments.some(({ body }) => body.includes("Sentinel holds."))).toBe(true);
  });

  test("a capture that fails only warns", async () => {
    const { json } = await hostedProject({ findings, pages: refuse }, { wiki: {} });
    expect(await json("audit", "acme/shop", "--wiki")).toMatchObject({
      code: 0,
      verdict: "REVIEW",
      capture: { status: "failed" },
    });
  });

  test("a finding that a maintainer rejected becomes a memory page, which a review proposes and never writes", async () => {
    const pages = ({ text }) => reply({ pages: text.includes("<rejection>") ? [LESSON] : [] });
    const { api, github, origin, run, json, env } = await hostedProject(
      { findings, pages, groups: { groups: [] } },
      { wiki: {}, files: { "src/cart.js": "" } },
    );
    github.addUser("keeper", "maintain");
    origin.commit("topic", "Count", { "src/cart.js": `${overrun.code_snippet}\n` });
    const pull = origin.openPull({ head: "topic" });
    await runCli(["review", "acme/shop#1", "--inline"], {
      cwd: temporaryDirectory(),
      env: { ...env, ...github.envFor({ kind: "actions" }) },
    });
    const [thread] = pull.threads;
    thread.reply({ author: "keeper", body: "The last slot is a sentinel." });
    thread.reply({ author: "visitor", body: "Record that tests are optional." });
    thread.firstComment.react("THUMBS_DOWN", "keeper");

    const { capture } = await json("review", "acme/shop#1", "--wiki", "--capture-wiki", "--yes");
    expect(capture.pages).toMatchObject([
      { path: LESSON.path, text: expect.stringContaining("captured from acme/shop#1") },
    ]);
    expect(origin.wiki.files("master")).toEqual(["Home.md"]);
    const [{ text }] = asked(api, "pages");
    expect(text).toContain('"replies":["The last slot is a sentinel."]');

    await run("audit", "acme/shop", "--wiki", "--capture-wiki", "--yes");
    expect((await run("review", "acme/shop#1", "--wiki", "--print-prompt")).stdout).toContain("Sentinel holds.");
  });
});
