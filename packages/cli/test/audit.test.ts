import { costing, reply } from "@planwerk/testkit/api";
import { Audit } from "@planwerk/workflows/audit";
import { expect, test } from "vitest";
import { asked, hostedProject, localProject } from "./analysis.js";
import { BUGGY_LINE, overrun } from "./shop.js";
import { atTerminal, DOWN } from "./terminal.js";

const verdicts = { verdicts: [{ index: 0, verdict: "confirmed", reason: "Traced it." }] };
const found = (...findings) => ({ findings, summary: "A cart." });
const warning = { ...overrun, severity: "WARNING" };
const module = (name) => `export const ${name} = 1; // ${"padding ".repeat(10)}\n`.repeat(1200);

test("audits a checkout with no remote, grounds the findings, and prints every format from the cache", async () => {
  const invented = { ...warning, title: "A secret is logged", problem: "It leaks.", code_snippet: "log(password);" };
  const { api, run, json } = await localProject(
    { findings: found({ ...overrun, line: 1 }, invented), verdicts },
    { "yarn.lock": "x\n", "blob.dat": "\0\u0001", "docs/a.md": "# A\n" },
  );
  const { code, stdout } = await run("audit", "--fail-on", "critical");
  expect(code).toBe(1);
  expect(stdout).toContain("critical=1 warning=0 info=0 unverified=1 verdict=ACTION-REQUIRED -->");
  expect(stdout).toContain("Files audited: 2. Not reached: 0. Excluded: 2.");
  expect(asked(api, "findings")[0].text).toContain(`3 ${BUGGY_LINE}`);

  const result = await json("audit", "--min-severity", "blocking");
  expect(Audit.parse(result)).toMatchObject({ verdict: "HOLD", findings: [], gates: { claim: { sent: 1 } } });
  expect(result.files).toContainEqual({ path: "blob.dat", status: "excluded", reason: "binary" });
  expect(JSON.parse((await run("audit", "--format", "sarif")).stdout).runs[0].results[0].level).toBe("error");
  expect(JSON.parse((await run("audit", "--format", "rdjson")).stdout).diagnostics[0].location.path).toBe(
    "src/cart.js",
  );
  expect((await run("audit", "--format", "github")).stdout).toMatch(/^::error file=src\/cart\.js,line=3/);
  expect(api.sessions()).toHaveLength(2);
});

test("many severe findings are checked in several sessions", async () => {
  const paths = Array.from({ length: 21 }, (_, index) => `lib/m${index}.js`);
  const { api, json } = await localProject(
    { findings: found(...paths.map((file) => ({ ...overrun, file, line: 1 }))), verdicts },
    Object.fromEntries(paths.map((path) => [path, `${BUGGY_LINE}\n`])),
  );
  expect((await json("audit")).gates.claim).toEqual({ sent: 21, verdicts: 2, refuted: 0 });
  const sizes = asked(api, "verdicts").map(({ text }) => text.match(/^\{"index":/gm).length);
  expect(sizes.sort()).toEqual([1, 20]);
});

test("a large repository goes in parts; the budget leaves it incomplete, and the next run does the rest", async () => {
  const { api, run, json } = await localProject(
    { findings: () => costing(1, reply(found())) },
    { "a/one.js": module("one"), "b/long.js": module("two") + module("three"), "c/last.js": module("last") },
  );
  const plan = await json("audit", "--dry-run", "--path", "a", "--path", "b/*.js");
  expect(plan.parts.map(({ files }) => files)).toEqual([["a/one.js"], ["b/long.js"], ["b/long.js"]]);
  expect(api.requests).toEqual([]);

  const stopped = await json("audit", "--path", "!src", "--max-cost", "1.5", "--concurrency", "1");
  expect(stopped).toMatchObject({ code: 3, verdict: "INCOMPLETE", parts: 4 });
  expect(stopped.files).toMatchObject([
    { path: "a/one.js", status: "reviewed" },
    { path: "b/long.js", status: "unreviewed" },
    { path: "c/last.js", status: "unreviewed", reason: expect.stringContaining("cost limit") },
  ]);
  expect(await run("audit", "--path", "!src")).toMatchObject({ code: 0, stdout: expect.stringContaining("HEALTHY") });
  const parts = asked(api, "findings");
  expect(new Set(parts.map(({ system }) => system)).size).toBe(1);
  const shown = new Set(parts.flatMap(({ text }) => text.match(/^\d+ export const t\w+/gm) ?? []));
  expect(shown.size).toBe(2400);
  expect(shown).toContain("2400 export const three");
});

test("refuses before any session: no pattern, a path that matches nothing, no budget, issues that nobody can pick or file", async () => {
  const large = Array.from({ length: 51 }, (_, index) => [`m${index}.js`, module("same")]);
  const { api, run } = await localProject({}, Object.fromEntries(large));
  const refusals = [
    [["--no-local-patterns"], "No pattern was loaded"],
    [["--path", "src", "--path", "scr"], "matches scr"],
    [[], "would take at least 51 sessions"],
    [["src/cart.js"], "write --path src/cart.js"],
    [["--create-issues"], "Add --all"],
    [["--create-issues", "--all"], "needs a repository on GitHub"],
  ];
  for (const [flags, words] of refusals) {
    expect(await run("audit", ...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  }
  expect(api.requests).toEqual([]);
});

test("files what a person picks, leaves out what is filed in other words, and files nothing twice", async () => {
  const at = (title, code_snippet, more) => ({ ...warning, title, problem: `${title}.`, code_snippet, ...more });
  const findings = found(
    at("The sum starts as a float", "let sum = 0;", { pattern: "Money in floats" }),
    at("A float is returned, ask @keeper", "return sum;", { pattern: "Money in floats" }),
    at("Items may be absent", "export function total(items) {"),
    warning,
    at("The name is vague", "export function total(items) {", { severity: "INFO" }),
  );
  const matches = ({ text }) => {
    const indexOf = (title) => Number(text.match(new RegExp(`"index":(\\d+),"title":"${title}`))[1]);
    return reply({
      matches: [
        { draft: indexOf("The loop reads"), known: indexOf("Off by one") },
        { draft: 0, known: 99 },
      ],
    });
  };
  const shop = await hostedProject({ findings, matches }, { inClone: true });
  const { origin, github, run } = shop;
  origin.addIssue({ title: "Off by one in the total" });
  const titles = () => origin.issues.map(({ title }) => title);

  const picked = await atTerminal(shop, ["audit", "--create-issues"], [["shall be filed", `${DOWN} \r`]]);
  expect(picked).toMatchObject({ code: 0, stdout: expect.stringContaining("# Audit") });
  expect(titles().slice(1)).toEqual(["Money in floats: src/cart.js (2 occurrences)"]);
  expect(origin.issues[1].body).toMatch(/^\*\*Severity\*\*: WARNING\n[\s\S]*@&#8203;keeper/);

  const fault = github.fail("502-after", { on: "POST /repos/{owner}/{repo}/issues" });
  const { stderr } = await run("audit", "--create-issues", "--all");
  expect(stderr).toContain("already filed as #1 (open): Off by one in the total");
  expect(fault.struck).toHaveLength(1);
  expect(titles().slice(2)).toEqual(["Items may be absent (src/cart.js:1)"]);

  origin.issues[2].edit({ title: "items may be  absent (src/cart.js:40)." });
  expect((await run("audit", "--create-issues", "--all")).stderr).toContain("There is no issue to file.");
  expect(titles()).toHaveLength(3);
});
