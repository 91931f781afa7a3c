import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import type { Verification } from "@planwerk/checks";
import { cleanEnvironment, cliPath, createRepository } from "@planwerk/testkit";

const ROUNDS = 15;
const env = cleanEnvironment();

function timed(cwd: string, args: string[]): { ms: number; stdout: string } {
  const start = performance.now();
  const { stdout } = spawnSync(process.execPath, args, { cwd, env, encoding: "utf8" });
  return { ms: performance.now() - start, stdout };
}

/** The wall time of the whole process, less that of the commands that it ran. */
function check(cwd: string): { own: number; baseRuns: number } {
  const { ms, stdout } = timed(cwd, [cliPath, "check", "--format", "json", "--", "sh", "check.sh"]);
  const result: Verification = JSON.parse(stdout);
  const base = result.base_commands.filter(({ cached }) => !cached);
  const commands = [...result.candidate_commands, ...result.rerun_commands, ...base];
  return { own: commands.reduce((rest, { duration_ms }) => rest - duration_ms, ms), baseRuns: base.length };
}

const median = (values: number[]): number => Math.round(values.sort((a, b) => a - b)[values.length >> 1] ?? 0);

for (const size of [100, 10_000]) {
  const files = Array.from({ length: size }, (_, index) => [
    `src/${index % 100}/${index}.js`,
    `export default ${index};\n`,
  ]);
  const repo = createRepository({
    ...Object.fromEntries(files),
    "package.json": "{}",
    "check.sh": "echo a.c:1: old; exit 1",
  });
  // git reads every file again while the index is no newer than they are.
  spawnSync("sleep", ["1.1"]);
  repo.git("switch", "--quiet", "--create", "topic");
  repo.write({ "src/0/0.js": "export default -1;\n" });
  const [first, second] = [check(repo.dir), check(repo.dir)];

  repo.write({ "check.sh": "" });
  const rounds = Array.from({ length: ROUNDS }, () => ({
    own: check(repo.dir).own,
    empty: timed(repo.dir, ["-e", ""]).ms,
  }));
  const [own, empty] = [median(rounds.map((round) => round.own)), median(rounds.map((round) => round.empty))];
  console.log(
    `${size} files, green run: ${own} ms of its own (target: 300), ${(own / empty).toFixed(1)} times an empty Node process`,
  );
  console.log(
    `${size} files, first red run: ${Math.round(first.own)} ms of its own, ${first.baseRuns} run of the base`,
  );
  console.log(
    `${size} files, second red run: ${Math.round(second.own)} ms of its own, ${second.baseRuns} runs of the base (target: 0)`,
  );
  rmSync(repo.dir, { recursive: true });
}
