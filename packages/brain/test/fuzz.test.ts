import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { importItems, listUnits, mirrorSource, readHistory, readItem, readUnit } from "@planwerk/brain";
import {
  finishedState,
  prepareIndex,
  renderBlocks,
  renderHits,
  searchMirror,
  showBlocks,
} from "@planwerk/brain/search";
import { temporaryDirectory, writeFiles } from "@planwerk/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";

const KEY = { kind: "issue", number: 1 };
const said = { author: "reporter", association: "none", created_at: "2024-05-01T10:00:00Z", url: "https://a.test/1" };
const commit = { sha: "a".repeat(40), committed_at: said.created_at, author: "dev", message: "Start", pull: null };

async function smallMirror() {
  const mirror = temporaryDirectory();
  const blocks = [
    { kind: "body", text: "The quorum is lost.\n\n数据库 retryPolicy\n", ...said },
    { kind: "thread", text: "@@ -1 +1 @@", path: "a.txt", line: 1, state: "open" },
    { kind: "comment", text: "One node is down.", ...said },
  ];
  await importItems(mirror, [
    { number: 1, title: "Quorum", state: "closed", labels: ["bug"], blocks },
    { number: 2, title: "Node up", blocks: [] },
  ]);
  writeFiles(mirror, { "history.jsonl": `${JSON.stringify(commit)}\n` });
  return mirror;
}

/** A file with a stretch replaced by other bytes. */
function spliced(good) {
  return fc
    .tuple(fc.nat(good.length), fc.nat(40), fc.uint8Array({ maxLength: 8 }))
    .map(([at, length, bytes]) => Buffer.concat([good.subarray(0, at), bytes, good.subarray(at + length)]));
}

/** Every copy of a text in which one JSON value has another type. */
function retyped(text) {
  return [...text.matchAll(/(?<=: ?)(?:"[^"]*"|\[.*?\]|\d+|null|false)(?=[,}\n])/g)].flatMap(({ index, 0: value }) =>
    ["null", "-1", "[7]", '"x"'].map((other) => text.slice(0, index) + other + text.slice(index + value.length)),
  );
}

/** Runs each reader of a mirror. One may refuse with a message of ours, and none may crash. */
async function readEverything(mirror) {
  const readers = [
    async () => renderHits(await searchMirror(mirror, "quorum node")),
    async () => renderBlocks(await showBlocks(mirror, "issues/1.md")),
    async () => {
      const source = mirrorSource(mirror);
      for (const unit of listUnits(await source.outline())) await readUnit(source, unit);
    },
  ];
  for (const read of readers) await read().catch((error) => expect(error.code, error.stack).toMatch(/^brain\./));
}

test.each(["issues/1.md", "state.json", "history.jsonl"])("no damage to %s crashes a reader", async (file) => {
  const mirror = await smallMirror();
  const good = readFileSync(join(mirror, file));
  for (const bad of ["null\n", ...retyped(good.toString()), ...fc.sample(spliced(good), { seed: 3, numRuns: 80 })]) {
    writeFileSync(join(mirror, file), bad);
    await readEverything(mirror);
  }
});

test("an item's file that is cut anywhere counts as damaged", async () => {
  const mirror = await smallMirror();
  const good = readFileSync(join(mirror, "issues/1.md"));
  expect(readItem(mirror, KEY).blocks).toHaveLength(3);
  for (let at = 0; at < good.length; at++) {
    writeFileSync(join(mirror, "issues/1.md"), good.subarray(0, at));
    expect(readItem(mirror, KEY), `cut at ${at}`).toBeUndefined();
  }
});

test("a damaged state or history is named as such", async () => {
  const mirror = await smallMirror();
  const state = finishedState(mirror);
  writeFiles(mirror, { "state.json": JSON.stringify({ ...state, items: 5 }), "history.jsonl": "null\n" });
  expect(() => finishedState(mirror)).toThrow("state.json is damaged");
  expect(readHistory(mirror)).toBeUndefined();
});

test("no damage to the index changes an answer", async () => {
  const mirror = await smallMirror();
  const search = () => searchMirror(mirror, '"quorum is" no*', { label: ["bug"] });
  const expected = await search();
  expect(expected.hits).toHaveLength(1);
  const file = join(mirror, "search.index");
  for (const bad of fc.sample(spliced(readFileSync(file)), { seed: 4, numRuns: 200 })) {
    writeFileSync(file, bad);
    expect(await search()).toEqual(expected);
  }
});

test("any query gives well-formed hits, or is refused as empty", async () => {
  const mirror = await smallMirror();
  await prepareIndex(mirror);
  const pieces = [...'""“”„**  _-()\\\0\ud800\u0301库', "quorum", "the", "is", "retryPol", "数据"];
  const piece = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...pieces) },
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (parts) => {
      const result = await searchMirror(mirror, parts.join("")).catch((error) => error);
      if (result instanceof Error) expect(result.code).toBe("brain.empty-query");
      else for (const { score } of result.hits) expect(score > 0 && score < Infinity).toBe(true);
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("a phrase finds exactly the items that hold it in one block, also after updates", async () => {
  const word = fc.constantFrom(..."the of to and in is it on at by café 库 表".split(" "));
  const words = (maxLength) => fc.array(word, { minLength: 1, maxLength }).map((all) => all.join(" "));
  const drafts = fc.sample(fc.array(words(12), { minLength: 1, maxLength: 3 }), { seed: 6, numRuns: 360 });
  const mirror = temporaryDirectory();
  const items = new Map();
  for (const [batch, step] of [
    [drafts.slice(0, 280), 1],
    [drafts.slice(280), 5],
  ]) {
    const made = batch.map((texts, at) => ({
      number: step * at + 1,
      title: "Title",
      blocks: texts.map((text) => ({ kind: "comment", text })),
    }));
    for (const item of made) items.set(item.number, item);
    await importItems(mirror, made);
    await prepareIndex(mirror);
  }
  for (const phrase of fc.sample(words(3), { seed: 7, numRuns: 25 })) {
    const holders = [...items.values()].filter(({ blocks }) =>
      blocks.some(({ text }) => ` ${text} `.includes(` ${phrase} `)),
    );
    const { hits } = await searchMirror(mirror, `"${phrase}"`, { limit: 1000 });
    expect(new Set(hits.map(({ number }) => number))).toEqual(new Set(holders.map(({ number }) => number)));
  }
});
