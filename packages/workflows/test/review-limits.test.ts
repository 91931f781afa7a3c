import { review } from "@planwerk/workflows/review";
import { expect, test } from "vitest";
import { localChange } from "./project.js";

test.each([
  ["more than 32 MB", "x".repeat(2 ** 20).concat("\n"), 33],
  ["more than 1000000 lines", "\n", 1_000_000],
])("a diff of %s is refused, unless its file is ignored", async (words, line, count) => {
  const { change, services } = await localChange({ "run.log": line.repeat(count), "a.js": "a();\n" });
  await expect(review(change, {}, services)).rejects.toMatchObject({
    kind: "usage",
    message: expect.stringContaining(words),
  });
  expect((await review(change, { ignore: ["*.log"] }, services)).verdict).toBe("MERGE");
});

test("a change of too many parts is refused, with the file that makes it so", async () => {
  const { change, services } = await localChange({ "a.js": "a();\n", "run.log": `${"x".repeat(99)}\n`.repeat(6000) });
  await expect(review(change, { maxSessions: 2 }, services)).rejects.toMatchObject({
    message: expect.stringContaining("at least 3 sessions"),
    hint: expect.stringContaining("run.log"),
  });
  expect((await review(change, { maxSessions: 3 }, services)).verdict).toBe("MERGE");
});
