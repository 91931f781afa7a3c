import { apiSource, decisionDocuments, listUnits, mirrorSource, readUnit, syncMirror } from "@planwerk/brain";
import { openRepository } from "@planwerk/git";
import { connectGitHub } from "@planwerk/github";
import { cleanEnvironment, createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { expect, onTestFinished, test } from "vitest";

const day = (number) => new Date(Date.UTC(2024, 0, number)).toISOString();
const commit = (number, pull = null) => ({
  sha: `c${number}`,
  committed_at: day(number),
  author: "a",
  message: "m",
  pull,
});
const issue = (number, closed, facts) => ({
  number,
  title: "",
  closed_at: day(closed),
  closer_pull: null,
  closer_commit: null,
  ...facts,
});
const pull = (number, merged, facts) => ({
  number,
  title: "",
  closed_at: day(merged),
  closes: [],
  merge_commit: `c${merged}`,
  ...facts,
});

test("units follow the default branch, and one without a commit follows the time it was closed", () => {
  const loose = Array.from({ length: 30 }, (_, at) => commit(10 + at));
  const units = listUnits(
    {
      commits: [
        commit(1),
        commit(2, 11),
        commit(3),
        commit(4, 12),
        commit(5, 13),
        commit(6, 14),
        commit(7, 15),
        ...loose,
      ],
      issues: [issue(1, 99, { closer_pull: 14 }), issue(2, 3, { closer_commit: "c3" }), issue(3, 4)],
      pulls: [
        pull(11, 2, { closes: [1] }),
        pull(12, 4, { closes: [404] }),
        pull(13, 5, { author_is_bot: true }),
        pull(14, 6),
        pull(15, 7, { merge_commit: null }),
        pull(16, 8),
      ],
    },
    [{ path: "docs/adr/1.md", part: 1, text: "Use queues.", commit: "c3" }],
  );
  expect(units.map(({ id, members }) => `${id.replace(/(?<=document).*/, "")} ${members.length}`)).toEqual([
    "commits-c1 1",
    "issue-2 1",
    "document 0",
    "pull-12 0",
    "issue-3 0",
    "issue-1 2",
    "pull-15 0",
    "pull-16 0",
    "commits-c10 25",
    "commits-c35 5",
  ]);
});

test("the API and the mirror give the same units with the same texts", async () => {
  const server = await startGitHub();
  onTestFinished(() => server.close());
  const remote = server.addRepository("acme/shop", createRepository({ "a.txt": "one\n" }));
  for (const title of ["By a pull request", "By a commit", "Still open"])
    remote.addIssue({ title, comments: ["Why?"] });
  remote.commit("fix", "Fix it", { "a.txt": "two\n" });
  remote.openPull({ head: "fix", body: "Closes #1" }).merge();
  remote.commit("main", "Fixes #2");
  const env = cleanEnvironment(server.env);
  const repository = { host: server.host, owner: "acme", repo: "shop" };
  const github = await connectGitHub({ env });
  const { mirror } = await syncMirror(repository, { github, env });

  const readAll = async (source) =>
    Promise.all(
      listUnits(await source.outline()).map(async (unit) => ({ ...unit, ...(await readUnit(source, unit)) })),
    );
  const fromApi = await readAll(apiSource(github, repository));
  expect(fromApi.map(({ kind, texts }) => [kind, ...texts.map(({ text }) => text)])).toEqual([
    ["commits", "Start the project"],
    ["issue", "By a pull request", "Why?", "Untitled", "Closes #1", "Fix it"],
    ["issue", "By a commit", "Why?", "Fixes #2"],
  ]);
  expect(await readAll(mirrorSource(mirror))).toEqual(fromApi);
});

test("decision documents are found by name and cut without loss", async () => {
  const log = `${"## 決定\n\nWe chose 😀 queues.\n\n".repeat(900)}${"😀".repeat(6000)}`;
  const local = createRepository({
    "docs/design-decisions.md": log,
    "docs/ADR/0001-queues.md": "Queues.",
    "docs/adr/template.md": "Title",
    "docs/address.md": "No.",
    "vendor/x/DECISIONS.md": "Theirs.",
  });
  const chunks = await decisionDocuments(await openRepository(local.dir, { env: local.env }));
  expect([...new Set(chunks.map(({ path }) => path))]).toEqual(["docs/ADR/0001-queues.md", "docs/design-decisions.md"]);
  expect(
    chunks
      .slice(1)
      .map(({ text }) => text)
      .join(""),
  ).toBe(log);
  expect(chunks.every(({ text }) => Buffer.byteLength(text) <= 16_384 && text.isWellFormed())).toBe(true);
  expect(chunks[2].text).toMatch(/^## /);
});

test("each document names the commit that last changed it, and one that is too large is named", async () => {
  const local = createRepository({ "adr/ä b.md": "One.", "adr/2.md": "Two.", "adr/3.md": "Three." });
  const head = () => local.git("rev-parse", "HEAD");
  const first = head();
  local.git("switch", "--quiet", "-c", "side");
  local.commit("Change two", { "adr/2.md": "Two again.", "adr/log.md": "x".repeat(4_000_001) });
  const second = head();
  local.git("switch", "--quiet", "main");
  local.git("merge", "--quiet", "--no-ff", "--no-commit", "side");
  local.commit("Merge, and change three", { "adr/3.md": "Three again." });
  const warnings = [];
  const checkout = await openRepository(local.dir, { env: local.env });
  const chunks = await decisionDocuments(checkout, (message) => warnings.push(message));
  expect(chunks.map(({ commit }) => commit)).toEqual([second, head(), first]);
  expect(warnings).toEqual(["adr/log.md is not read: it is larger than 4 MB."]);
});

test("a long thread keeps its opening and its end, redacted", async () => {
  const blocks = Array.from({ length: 500 }, (_, at) => ({ kind: "comment", text: `${at} ${"x".repeat(1000)}` }));
  blocks.push({ kind: "comment", text: `Settled. ghp_${"a1B2".repeat(9)}` });
  const source = { items: async () => [{ kind: "issue", number: 1, title: "Title", state: "closed", blocks }] };
  const { texts, cut } = await readUnit(source, { items: [], commits: [] });
  expect([texts[0].text, texts.at(-1).text]).toEqual(["Title", "Settled. [REDACTED:github-token]"]);
  expect(texts.find(({ about }) => about.kind === "gap").text).toBe(`${cut} texts are left out here.`);
  expect(texts.length - 1 + cut).toBe(502);
});
