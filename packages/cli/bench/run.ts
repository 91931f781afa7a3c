// Runs the benchmarks one after another, and sums them up. It exits with 1 if one failed or a measure missed its target.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { withScratch } from "@planwerk/core/fs";
import { projectRoot } from "@planwerk/testkit";
import { type Entry, MEASURES } from "./measures.js";
import { SCALE_HEAD } from "./scale.js";

/** It only keeps a benchmark that hangs from hiding the rest. */
const LIMIT_MS = 30 * 60_000;

const { values, positionals: names } = parseArgs({ allowPositionals: true, options: { data: { type: "string" } } });
const all = findBenchmarks();
const unknown = names.find((name) => !all.some((file) => file.includes(name)));
if (unknown) {
  console.error(`No benchmark has "${unknown}" in its path. There are:\n${all.join("\n")}`);
  process.exit(2);
}

const entries: Entry[] = [];
const failed: string[] = [];
for (const file of all.filter((path) => names.length === 0 || names.some((name) => path.includes(name)))) {
  console.log(`\n# ${file}`);
  const result = await runBenchmark(file);
  entries.push(...result.entries);
  if (!result.ok) failed.push(file);
}

const scaleRows = entries.flatMap((entry) => ("scaleRow" in entry ? entry.scaleRow : []));
const figures = entries.filter((entry) => "measure" in entry);
if (scaleRows.length > 0) console.log(["\n# Small and large inputs\n", SCALE_HEAD, ...scaleRows].join("\n"));
if (failed.length > 0) console.log(["\n# Failed\n", ...failed].join("\n"));
if (names.length === 0 || figures.length > 0) printMeasures();
if (failed.length > 0 || figures.some(({ met }) => !met)) process.exitCode = 1;

function findBenchmarks(): string[] {
  const packages = join(projectRoot, "packages");
  const folders = readdirSync(packages).map((name) => join(packages, name, "bench"));
  return folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((file) => relative(projectRoot, join(folder, file))))
    .filter((file) => file.endsWith(".bench.ts"));
}

/** Each has a temporary folder of its own, so that the large inputs that it makes do not pile up. */
function runBenchmark(file: string): Promise<{ ok: boolean; entries: Entry[] }> {
  return withScratch({}, async (TMPDIR) => {
    const BENCH_ENTRIES = join(TMPDIR, "entries.jsonl");
    writeFileSync(BENCH_ENTRIES, "");
    const args = [...process.execArgv, file, ...(values.data ? [resolve(values.data)] : [])];
    const env = { ...process.env, TMPDIR, BENCH_ENTRIES };
    const { status } = spawnSync(process.execPath, args, {
      cwd: projectRoot,
      env,
      stdio: "inherit",
      timeout: LIMIT_MS,
    });
    const lines = readFileSync(BENCH_ENTRIES, "utf8").split("\n").filter(Boolean);
    return { ok: status === 0, entries: lines.map((line) => JSON.parse(line)) };
  });
}

function printMeasures(): void {
  console.log("\n# Measures\n\n| Work | Baseline | Target | planwerk | |\n|---|---|---|---|---|");
  for (const [key, { work, baseline, target }] of Object.entries(MEASURES)) {
    const own = figures.filter(({ measure }) => measure === key);
    if (own.length === 0 && names.length > 0) continue;
    const verdict = own.length === 0 ? "not measured" : own.every(({ met }) => met) ? "met" : "MISSED";
    console.log(`| ${[work, baseline, target, own.map(({ figure }) => figure).join(", "), verdict].join(" | ")} |`);
  }
  if (names.length === 0 && !values.data) console.log("\nThree of these need --data DIR: see docs/benchmarks.md.");
}
