import { compareReviews } from "@planwerk/hygiene";
import { expect, test } from "vitest";
import { change, clean, filler, finding } from "./helpers.js";

const quote = "const total = cart.items.reduce(addPrice, 0);";
const earlier = finding({ line: 5, code_snippet: quote });
const reworded = {
  ...earlier,
  line: 80,
  title: "Discount is not subtracted from the total",
  problem: "The cart pays the full price.",
};
const outcome = (...args) => Object.values(compareReviews(...args)).map((list) => list.length);

test("a fingerprint survives moved and re-indented lines, and a changed severity", async () => {
  const review = async (text, fields) =>
    (await clean([{ ...earlier, ...fields }], change({}, { "src/cart.ts": text }))).findings[0];
  const [first, second] = [await review(quote), await review(`${filler(3)}  ${quote}`, { severity: "CRITICAL" })];
  expect([first.line, second.line]).toEqual([1, 4]);
  expect(second.fingerprint).toBe(first.fingerprint);
  expect((await review(quote, { title: "Another defect" })).fingerprint).not.toBe(first.fingerprint);
});

test("a moved and reworded finding is still open; another defect on its line is new", () => {
  const other = { ...earlier, title: "Prices are summed as floats", problem: "Cents drift." };
  const fixed = finding({ title: "Typo", problem: "recieve", file: "a.md" });
  expect(compareReviews([earlier, fixed], [other, reworded])).toEqual({
    new: [other],
    open: [{ before: earlier, after: reworded }],
    gone: [fixed],
  });
});

test("the same words about other code are another finding", () => {
  expect(outcome([earlier], [{ ...earlier, line: 80, code_snippet: "const tax = regionRate(cart);" }])).toEqual([
    1, 0, 1,
  ]);
  expect(outcome([earlier], [{ ...earlier, file: "src/other.ts" }])).toEqual([1, 0, 1]);
});

test("an absorbed wording matches too", () => {
  const merged = { ...earlier, title: "Overcharge", problem: "", absorbed: [earlier] };
  expect(outcome([merged], [reworded])).toEqual([0, 1, 0]);
});

test("of two copies, the one that went is the one that is gone", () => {
  const second = { ...earlier, line: 50 };
  expect(compareReviews([earlier, second], [{ ...earlier, line: 48 }]).gone).toEqual([earlier]);
});

test("with the diff between the heads, it follows a rename and lines without a quote", () => {
  const header =
    "diff --git a/src/cart.ts b/basket.ts\nrename from src/cart.ts\nrename to basket.ts\n--- a/src/cart.ts\n+++ b/basket.ts\n";
  const diff = `${header}@@ -1,0 +2,75 @@\n${"+more\n".repeat(75)}`;
  const before = [{ ...earlier, code_snippet: undefined }];
  const after = { ...reworded, file: "basket.ts" };
  expect(outcome(before, [after], { diff })).toEqual([0, 1, 0]);
  expect(outcome(before, [{ ...after, line: 5 }], { diff })).toEqual([1, 0, 1]);
});
