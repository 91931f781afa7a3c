import fc from "fast-check";
import { expect, test } from "vitest";
import { score } from "../src/score.js";

const defect = (keywords, at = {}) => ({
  summary: keywords.join(" "),
  severity: "CRITICAL",
  domain: "correctness",
  keywords,
  at: [{ file: "a.go", side: "head", line: 20, line_end: 22, ...at }],
});
const finding = (title, rest = {}) => ({ severity: "CRITICAL", title, problem: "", file: "a.go", line: 20, ...rest });
const found = (defects, findings) => score(defects, findings).defects.filter((one) => one.finding).length;

test.each([
  ["in any letter case", finding("A RACE"), 1],
  ["in the problem", finding("Oversold", { problem: "Two buyers race." }), 1],
  ["three lines away", finding("race", { line: 25 }), 1],
  ["by a range that reaches it", finding("race", { line: 5, line_end: 17 }), 1],
  ["without a line", finding("race", { line: undefined }), 1],
  ["in deleted code", finding("race", { line: 90, side: "base" }), 1],
  ["four lines away", finding("race", { line: 26 }), 0],
  ["in another file", finding("race", { file: "b.go" }), 0],
  ["by another complaint about its line", finding("Unclear name"), 0],
])("a defect named %s", (_, one, count) => {
  expect(found([defect(["race"])], [one])).toBe(count);
  expect(score([defect(["race"])], [one]).false_alarms).toHaveLength(1 - count);
});

test("findings that do not decide the verdict neither find nor alarm", () => {
  const aside = [{ severity: "INFO" }, { confidence: "uncertain", claim_check: "refuted" }, { dismissed: "resolved" }];
  const result = score(
    [defect(["race"])],
    aside.map((rest) => finding("race", rest)),
  );
  expect(result).toMatchObject({ defects: [{ finding: undefined, found_by: [] }], false_alarms: [], set_aside: 3 });
});

test("a duplicate costs precision, and its pass is still credited", () => {
  const findings = [finding("race"), finding("race again", { confirmed_by: ["adversarial", "specialist:security"] })];
  expect(score([defect(["race"])], findings)).toMatchObject({
    defects: [{ found_by: ["review", "adversarial", "specialist:security"] }],
    false_alarms: [{ title: "race again", duplicate: true }],
  });
});

test("one finding does not find two defects", () => {
  expect(found([defect(["race"]), defect(["leak"])], [finding("race and leak")])).toBe(1);
});

test("as many defects are found as any pairing allows, and every finding is counted once", () => {
  const words = fc.subarray(["race", "leak", "null", "lock"], { minLength: 1 });
  const best = ([keywords, ...others], titles) =>
    keywords === undefined
      ? 0
      : Math.max(
          best(others, titles),
          ...titles.map((title, index) =>
            keywords.some((word) => title.includes(word)) ? 1 + best(others, titles.toSpliced(index, 1)) : 0,
          ),
        );
  fc.assert(
    fc.property(fc.array(words, { maxLength: 4 }), fc.array(words, { maxLength: 5 }), (labels, titles) => {
      const defects = labels.map((keywords) => defect(keywords));
      const findings = titles.map((title) => finding(title.join(" ")));
      expect(found(defects, findings)).toBe(best(labels, titles));
      expect(found(defects, findings) + score(defects, findings).false_alarms.length).toBe(findings.length);
    }),
    { seed: 1, numRuns: 300 },
  );
});
