import { readFileSync } from "node:fs";
import type { Labelled } from "./score.js";

/** One set of the project's own cases: for each piece of code, what its passes found. */
export function readCases(name: string): Labelled[][] {
  const text = readFileSync(new URL(`../test/fixtures/duplicates/${name}.txt`, import.meta.url), "utf8");
  const [, ...blocks] = text.trim().split("\n\n");
  return blocks.map((block) =>
    block.split("\n").map((row, index) => {
      const [defect = "", pass = "", lines = "", title = "", ...problem] = row.split(" | ");
      const [line, line_end] = lines.split("-").map(Number);
      const place = { file: "src/code", line, line_end };
      return {
        id: String(index),
        defect: defect === "-" ? null : defect,
        pass,
        title,
        problem: problem.join(" | "),
        ...place,
      };
    }),
  );
}

/** Each finding against each of another pass's on its lines, alone: no better match is there to protect a different defect. */
export function overlappingPairs(findings: Labelled[]): Labelled[][] {
  const reaches = (a: Labelled, b: Labelled) => (a.line_end ?? 0) >= (b.line ?? 0);
  return findings.flatMap((a) =>
    findings.filter((b) => a.pass < b.pass && reaches(a, b) && reaches(b, a)).map((b) => [a, b]),
  );
}
