// Scores groupDuplicates on own cases and on DATA/duplicate-findings. Every third entry was held out while the rule was tuned.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Labelled, passPairs, score } from "./score.js";
import { findingPairs, readWordings } from "./wordings.js";

type Replay = (findings: Labelled[]) => Labelled[][];

const PAIR_COLUMNS = ["precision", "recall", "duplicates"];
const whole: Replay = (findings) => [findings];
const byPasses = { "two passes at a time": passPairs, "all passes at once": whole };

const places = readWordings();
console.table(rows(places, { "each pair of findings alone": findingPairs, "a place at a time": whole }), PAIR_COLUMNS);
console.log("own cases on overlapping lines, target: recall 0.90 at precision 0.98");

const folder = join(process.argv[2] ?? "", "duplicate-findings");

if (process.argv[2] && existsSync(folder)) {
  console.table(rows(read("same-defect"), byPasses), PAIR_COLUMNS);
  console.log("same-defect, target: recall 0.75 at precision 0.95");
  console.table(rows(read("same-place"), byPasses), ["lost", "defects"]);
  console.log("same-place, target: at most 0.01 of the defects lost");
} else {
  console.log("skipped: pass --data DIR, a folder that holds duplicate-findings/");
}

function read(name: string): Labelled[][] {
  const lines = readFileSync(join(folder, `${name}.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line).findings);
}

function rows(all: Labelled[][], replays: Record<string, Replay>) {
  const parts = {
    tuning: all.filter((_, index) => index % 3 !== 2),
    "held out": all.filter((_, index) => index % 3 === 2),
    all,
  };
  const rounded = (batches: Labelled[][]) =>
    Object.fromEntries(Object.entries(score(batches)).map(([key, value]) => [key, Number(value.toFixed(3))]));
  return Object.fromEntries(
    Object.entries(parts).flatMap(([part, pulls]) =>
      Object.entries(replays).map(([name, replay]) => [`${part}, ${name}`, rounded(pulls.flatMap(replay))]),
    ),
  );
}
