// Scores groupDuplicates on own cases and on DATA/duplicate-findings.
// Held out from tuning: wordings-unseen.txt, and every third pull request of the data.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { record } from "../../cli/bench/measures.js";
import { type Labelled, passPairs, score } from "./score.js";
import { findingPairs, readWordings } from "./wordings.js";

type Parts = Record<string, Labelled[][]>;
type Replay = (findings: Labelled[]) => Labelled[][];

const PAIR_COLUMNS = ["precision", "recall", "duplicates"];
const whole: Replay = (findings) => [findings];
const byPasses = { "two passes at a time": passPairs, "all passes at once": whole };

const byFindings = { "each pair of findings alone": findingPairs, "a place at a time": whole };
console.table(rows({ tuning: readWordings(), "held out": readWordings("wordings-unseen") }, byFindings), PAIR_COLUMNS);
console.log("own cases on overlapping lines, target: recall 0.90 at precision 0.98");

const folder = join(process.argv[2] ?? "", "duplicate-findings");

if (process.argv[2] && existsSync(folder)) {
  console.table(rows(read("same-defect"), byPasses), PAIR_COLUMNS);
  console.log("same-defect, target: recall 0.75 at precision 0.95 (planwerk-agent's title rule: recall 0.02)");
  const { recall, precision } = score((read("same-defect").all ?? []).flatMap(passPairs));
  const figure = `${(100 * recall).toFixed(1)}% at precision ${precision.toFixed(3)}`;
  record({ measure: "duplicates", figure, met: recall >= 0.75 && precision >= 0.95 });
  console.table(rows(read("same-place"), byPasses), ["lost", "defects"]);
  console.log("same-place, target: at most 0.01 of the defects lost");
} else {
  console.log("skipped: pass --data DIR, a folder that holds duplicate-findings/");
}

function read(name: string): Parts {
  const lines = readFileSync(join(folder, `${name}.jsonl`), "utf8")
    .trim()
    .split("\n");
  const all = lines.map((line) => JSON.parse(line).findings);
  return {
    tuning: all.filter((_, index) => index % 3 !== 2),
    "held out": all.filter((_, index) => index % 3 === 2),
    all,
  };
}

function rows(parts: Parts, replays: Record<string, Replay>) {
  const rounded = (batches: Labelled[][]) =>
    Object.fromEntries(Object.entries(score(batches)).map(([key, value]) => [key, Number(value.toFixed(3))]));
  return Object.fromEntries(
    Object.entries(parts).flatMap(([part, pulls]) =>
      Object.entries(replays).map(([name, replay]) => [`${part}, ${name}`, rounded(pulls.flatMap(replay))]),
    ),
  );
}
