// The checks that the analyses make of a model's answers, with a runner that answers at once.
import { readFileSync } from "node:fs";
import { createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { gapAnalysis } from "@planwerk/workflows/gap-analysis";
import { propose } from "@planwerk/workflows/propose";
import { reviewPrepared } from "@planwerk/workflows/review-prepared";
import { syncWiki } from "@planwerk/workflows/sync";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { projectOf } from "./project.js";

const FEATURE = readFileSync(new URL("fixtures/feature.json", import.meta.url), "utf8");
const NO_PATTERNS = { localPatterns: false };

async function rewriter(text) {
  const { project, answering } = await projectOf({ ".planwerk/features/a.json": text });
  return async (...edits) => {
    const services = answering(() => ({ summary: "", findings: [], edits }));
    return (await reviewPrepared(project, { rewrite: true, knowledge: NO_PATTERNS }, services)).features[0];
  };
}
const set = (pointer, value) => ({ action: "set", pointer, value });
const append = (pointer, value) => ({ action: "append", pointer, value });
const remove = (pointer) => ({ action: "remove", pointer });

test("a rewrite keeps unknown keys, long numbers and line ends, and its pointers mean the original", async () => {
  const rewrite = await rewriter(`\uFEFF${FEATURE.replaceAll("\n", "\r\n")}`);
  const { improved_json } = await rewrite(
    remove("stories[0].criteria[0]"),
    set("stories[0].criteria[1]", "It gives E_EXPIRED."),
    append("requirements", { id: "REQ-2", description: "It SHALL expire." }),
    append("tasks[0].requirements", "REQ-2"),
    append("requirements[0].scenarios[0].and_then", "it is used up"),
    set("description", "Coupons."),
  );
  expect(improved_json).toContain("12345678901234567890");
  expect(improved_json).not.toMatch(/[^\r]\n/);
  expect(JSON.parse(improved_json)).toMatchObject({
    description: "Coupons.",
    stories: [{ points: 3, criteria: ["It gives E_EXPIRED."] }],
    requirements: [{ owner: "payments", scenarios: [{ and_then: ["it is used up"] }] }, { id: "REQ-2" }],
    tasks: [{ requirements: ["REQ-1", "REQ-2"] }],
  });
});

test("an item is removed from any place in a list, and nothing else moves", async () => {
  const rewrite = await rewriter(FEATURE);
  const removals = {
    "stories[0].criteria[0]": '"A 10% coupon on 200 gives 180.", ',
    "stories[0].criteria[1]": ', "An expired coupon is refused."',
    "tasks[0].requirements[0]": /(?<=\[)"REQ-1"/,
  };
  for (const [pointer, text] of Object.entries(removals)) {
    expect((await rewrite(remove(pointer))).improved_json).toBe(FEATURE.replace(text, ""));
  }
});

test("one unfit edit refuses the whole rewrite", async () => {
  const rewrite = await rewriter(FEATURE);
  const refusals = [
    [set("status", "done"), "not planwerk's to change"],
    [set("tracker.labels", ["x"]), "not planwerk's to change"],
    [set("stories[4].title", "x"), "not planwerk's to change"],
    [set("stories[0]", { title: "x" }), "only a text"],
    [set("title", ["x"]), "no feature file"],
    [set("title", "Use [REDACTED:jwt]"), "placeholder"],
    [set("description", "Twice."), "the same place"],
    [remove("stories"), "no item"],
    [remove("requirements[0]"), "No requirement has the id REQ-1"],
    [append("tasks", { id: "T-1" }), "Two tasks have the id T-1"],
    [append("stories", "a story"), "stories[1]: Invalid input"],
  ];
  for (const [edit, words] of refusals) {
    const feature = await rewrite(set("description", "Fine."), edit);
    expect(feature.rewrite_refused).toContain(words);
    expect(feature.improved_json).toBeUndefined();
  }
});

test.each([
  ["indented", FEATURE],
  ["on one line", FEATURE.replace(/\n\s*/g, "")],
])("any edits to a file that is %s are refused, or leave what we do not know", async (_, text) => {
  const rewrite = await rewriter(text);
  const lists = ["stories[0].criteria", "tasks", "tasks[0].requirements", "test_specifications", "review_criteria"];
  const edit = fc.oneof(
    fc
      .constantFrom(...lists)
      .chain((list) => fc.constantFrom(remove(`${list}[0]`), remove(`${list}[1]`), set(list, []), set(list, "x"))),
    fc.constantFrom(
      append("stories[0].criteria", '"]}'),
      append("review_criteria", "y"),
      append("tasks", { id: "T-2" }),
    ),
  );
  const holds = async (edits) => {
    const { improved_json = text } = await rewrite(...edits);
    expect(JSON.parse(improved_json)).toMatchObject({ tracker: { labels: ["cart"] }, stories: [{ points: 3 }] });
  };
  await fc.assert(fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), holds), { seed: 7, numRuns: 80 });
});

test("a file in another encoding is not rewritten, which would destroy its letters", async () => {
  const rewrite = await rewriter(Buffer.from(FEATURE.replace("coupon", "coupön"), "latin1"));
  expect((await rewrite(set("description", "Fine."))).rewrite_refused).toContain("save it as UTF-8");
});

test("a feature file that is damaged in any way is either examined or named", async () => {
  const piece = fc.constantFrom("", "[", "]", "{", "}", '"', ",", "null", "\\", "/*", "\r", "\uFEFF", "1e999", '"id":');
  const damage = fc.tuple(fc.nat(FEATURE.length), fc.nat(30), piece, fc.constantFrom(1, 1, 1, 2, 20_000));
  const texts = fc
    .sample(damage, { seed: 11, numRuns: 150 })
    .map(([at, cut, text, times]) => FEATURE.slice(0, at) + text.repeat(times) + FEATURE.slice(at + cut));
  const files = texts.map((text, index) => [`.planwerk/completed/${index}.json`, text]);
  const { project, answering } = await projectOf(Object.fromEntries(files));
  const services = answering(() => ({ summary: "", gaps: [] }));
  const { features, warnings } = await gapAnalysis(project, { knowledge: NO_PATTERNS }, services);
  expect(features.length + warnings.length).toBe(texts.length);
  expect(Math.min(features.length, warnings.length)).toBeGreaterThan(5);
  for (const warning of warnings)
    expect(warning).toMatch(/json is not a feature file: (line \d+, column \d+|it is nested)/);

  const limited = gapAnalysis(project, { maxSessions: 5 }, services);
  await expect(limited).rejects.toMatchObject({ kind: "usage", message: expect.stringContaining("the limit is 5") });
});

test("each kind of broken feature file is named with its cause", async () => {
  const broken = {
    comma: ['{\r\n  "feature_id": "A-1",\r\n}', "line 3, column 1: property name expected"],
    deep: ["[".repeat(50_000), "it is nested more than 200 levels deep"],
    empty: ["", "line 1, column 1: value expected"],
    fenced: ["```json\n{}\n```", "it starts with a Markdown code fence"],
    typed: [
      '{ "feature_id": "A-1",\n "stories": [{ "criteria": 3 }] }',
      "line 2, column 28, stories[0].criteria: Invalid",
    ],
    wide: [Buffer.from(`\uFEFF${FEATURE}`, "utf16le"), "it is not UTF-8 text"],
  };
  const files = Object.entries(broken).map(([name, [text]]) => [`.planwerk/completed/${name}.json`, text]);
  const { project, answering } = await projectOf(Object.fromEntries(files));
  expect((await gapAnalysis(project, {}, answering())).warnings).toEqual(
    Object.entries(broken).map(([name, [, cause]]) =>
      expect.stringContaining(`${name}.json is not a feature file: ${cause}`),
    ),
  );
});

test("a planned test that exists is not surely missing", async () => {
  const { project, answering } = await projectOf({
    ".planwerk/completed/a.json": FEATURE,
    "test/cart.test.js": "coupon();",
  });
  const gap = { source: "test_specifications[0]", title: "t", description: "d", evidence: "None.", issue_title: "i" };
  const services = answering(() => ({ summary: "", gaps: [{ ...gap, confidence: "verified" }] }));
  expect((await gapAnalysis(project, { knowledge: NO_PATTERNS }, services)).features[0].gaps).toMatchObject([
    { confidence: "uncertain", evidence: "None. However, `test/cart.test.js` holds `coupon`." },
  ]);
});

test("among thousands of issues, the model is shown those near a proposal", async () => {
  const { project, answering } = await projectOf({ "a.js": "a();\n" });
  const issues = Array.from({ length: 3000 }, (_, number) => ({
    number,
    state: "open",
    title: `Crash ${number} in the exporter`,
  }));
  issues[1700].title = "Support for a coupon at checkout";
  const work = { priority: "LOW", category: "feature", scope: "Small", description: "d", motivation: "m" };
  const proposals = [{ ...work, title: "Accept coupons in the checkout", affected_areas: [], acceptance_criteria: [] }];
  const services = answering(({ name, prompt }) => {
    if (name === "propose") return { repository_overview: "", proposals };
    expect(prompt.task.length).toBeLessThan(4000);
    return { matches: [{ draft: 0, known: Number(/"index":(\d+),"title":"Support for/.exec(prompt.task)[1]) }] };
  });
  const { left_out } = await propose(project, { listIssues: async () => issues, knowledge: NO_PATTERNS }, services);
  expect(left_out).toMatchObject([{ reason: expect.stringContaining("#1700") }]);
});

async function synced(pages) {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const files = {
    "src/shop/cart.js": "class Cart {\n  total() {}\n}\nfetch('/api/v1/cart');\n",
    ".gitignore": "dist/\n",
  };
  github.addRepository("acme/shop", createRepository(files)).addWiki(pages);
  const { project, answering } = await projectOf(files);
  const knowledge = {
    wiki: { repository: "acme/shop" },
    server: { url: github.url, token: async () => github.env.GH_TOKEN },
  };
  return async (flags) => {
    const entries = flags.map((flag) => ({ reason: "So.", confidence: "verified", ...flag }));
    return (
      await syncWiki(
        project,
        { knowledge },
        answering(() => ({ entries })),
      )
    ).entries;
  };
}

test("a page is stale only if every name is on it and nowhere in the repository", async () => {
  const doubts = {
    "src/legacy.js": undefined,
    "legacy.js:12": undefined,
    "oldTotal()": undefined,
    "Legacy.total": undefined,
    "lib/*.rb": undefined,
    "./src/shop/cart.js:3": "exists",
    "shop/": "exists",
    "Cart.js": "exists",
    "src/**/*.js": "exists",
    "lib/cart.js": "may only have moved",
    "Cart.total()": "may still be in the code",
    "/api/v1/cart": "is still in the code",
    ":(odd)name": undefined,
    "dist/main.js": "is ignored by git, so it may be generated",
    "the old way": "is no path or identifier of this repository",
    "../other/x.js": "is no path or identifier of this repository",
  };
  const names = Object.keys(doubts);
  const pages = Object.fromEntries(
    [...names, "a", "b", "c"].map((name, index) => [`memory/${index}.md`, `See ${name} src/legacy.js`]),
  );
  const flags = [...names.map((name) => ["src/legacy.js", name]), ["unnamed.js"], []].map((missing, index) => ({
    ...{ path: `memory/${index}.md`, classification: "stale", missing },
  }));
  const unsure = { ...flags[0], path: `memory/${flags.length}.md`, confidence: "uncertain" };
  const entries = await (await synced(pages))([...flags, unsure]);
  expect(entries.map(({ kept_because }) => kept_because)).toEqual([
    ...names.map((name) => doubts[name] && `${name} ${doubts[name]}`),
    "unnamed.js is not on the page",
    "nothing is named that a program could look for",
    "the model is unsure",
  ]);
});

test("whatever is called redundant, the page that replaces a pruned one stays", async () => {
  const paths = [0, 1, 2, 3].map((index) => `memory/${index}.md`);
  const sync = await synced(Object.fromEntries(paths.map((path) => [path, "See gone.js"])));
  const flag = fc.record({
    path: fc.constantFrom(...paths),
    classification: fc.constantFrom("redundant", "redundant", "stale"),
    superseded_by: fc.constantFrom(...paths, "memory/none.md"),
    missing: fc.constant(["gone.js"]),
  });
  const holds = async (flags) => {
    const going = (await sync(flags)).filter(({ prunable }) => prunable);
    const staying = paths.filter((path) => !going.some((entry) => entry.path === path));
    for (const { classification, superseded_by } of going) {
      if (classification === "redundant") expect(staying).toContain(superseded_by);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(flag, { minLength: 3, maxLength: 6 }), holds), { seed: 7, numRuns: 20 });
});
