import { readFileSync } from "node:fs";
import type { Labelled } from "./score.js";

/** The project's own cases: for each place, two passes' findings on overlapping lines. */
export function readWordings(name = "wordings"): Labelled[][] {
  const text = readFileSync(new URL(`../test/fixtures/${name}.txt`, import.meta.url), "utf8");
  const [, ...blocks] = text.trim().split("\n\n");
  return blocks.map((block) =>
    block.split("\n").map((row, index) => {
      const [defect = "", title = "", problem = ""] = row.split(" | ");
      const place = { file: "src/code", line: 10 + (index % 2), line_end: 12 };
      return { id: String(index), pass: `pass-${index % 2}`, defect, title, problem, ...place };
    }),
  );
}

/** Each finding against each of the other pass's, alone: no better match is there to protect a different defect. */
export function findingPairs(place: Labelled[]): Labelled[][] {
  return place.flatMap((a) => place.filter((b) => a.pass < b.pass).map((b) => [a, b]));
}
