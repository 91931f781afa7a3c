import { execFileSync } from "node:child_process";
import { cleanEnvironment, cliPath } from "@planwerk/testkit";
import { record } from "./measures.js";

const ROUNDS = 31;
const env = cleanEnvironment();
const subjects = { empty: ["-e", ""], "--version": [cliPath, "--version"], "--help": [cliPath, "--help"] };
const times: Record<string, number[]> = { empty: [], "--version": [], "--help": [] };

// The subjects take turns, so that a busy moment slows all of them.
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, args] of Object.entries(subjects)) {
    const start = performance.now();
    execFileSync(process.execPath, args, { env });
    times[name]?.push(performance.now() - start);
  }
}

const median = (name: string): number => times[name]?.sort((a, b) => a - b)[ROUNDS >> 1] ?? Number.NaN;
const ratio = (name: string): string => (median(name) / median("empty")).toFixed(2);
console.log(`planwerk --version: ${ratio("--version")} times an empty Node process (target: 1.5)`);
console.log(`planwerk --help: ${ratio("--help")} times`);
record({
  measure: "version",
  figure: `${ratio("--version")} times`,
  met: median("--version") <= 1.5 * median("empty"),
});
