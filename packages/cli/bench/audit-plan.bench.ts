// `audit --dry-run` through the built CLI, on repositories of 5,000 and 50,000 different files.
import { execFileSync } from "node:child_process";
import { cliPath, createRepository, type TestRepository } from "@planwerk/testkit";

const RUNS = 3;

/** Packed, as a clone is, or with a file for each object, as after a first commit. */
function repositoryOf(count: number, { loose = false } = {}): TestRepository {
  const repository = createRepository();
  const files = Array.from({ length: count }, (_, file) => {
    const text = `export const value${file} = compute(${file});\n`.repeat(1 + (file % 40));
    return `M 100644 inline packages/p${file % 50}/src/area${file % 1000}/module${file}.ts\ndata ${text.length}\n${text}\n`;
  });
  const input = `commit refs/heads/main\ncommitter Bench <bench@localhost> 0 +0000\ndata 5\nStart\n${files.join("")}`;
  execFileSync("git", ["-c", `fastimport.unpackLimit=${loose ? count * 2 : 0}`, "fast-import", "--quiet"], {
    cwd: repository.dir,
    env: repository.env,
    input,
  });
  repository.git("checkout", "--quiet", "--force", "main");
  return repository;
}

/** The shell's `times` counts the processor time of git's processes too, and other load does not inflate it. */
function timed({ dir, env }: TestRepository): { files: string; wall: number; cpu: number } {
  const script = ["-c", '"$@" && times', "sh", process.execPath, cliPath, "audit", "--dry-run"];
  const start = performance.now();
  const output = execFileSync("sh", script, { cwd: dir, env, encoding: "utf8" });
  const wall = (performance.now() - start) / 1000;
  const spans = [...output.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  const cpu = spans.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
  return { files: /^Total +(\d+)/m.exec(output)?.[1] ?? "no", wall, cpu };
}

function measure(label: string, repository: TestRepository): number {
  const runs = Array.from({ length: RUNS }, () => timed(repository));
  const median = (key: "wall" | "cpu"): number => runs.map((run) => run[key]).sort((a, b) => a - b)[RUNS >> 1] ?? 0;
  const figures = `${median("wall").toFixed(2)} s, ${median("cpu").toFixed(2)} s of CPU`;
  console.log(`${runs[0]?.files} files${label}: ${figures} (target: 3 s for 50,000)`);
  return median("cpu");
}

const small = measure("", repositoryOf(5000));
const large = repositoryOf(50_000);
console.log(`Ten times the files take ${(measure("", large) / small).toFixed(1)} times the CPU`);
large.write({ ".gitattributes": "*.pb.ts linguist-generated\n" });
measure(", with an uncommitted .gitattributes", large);
measure(", as loose objects", repositoryOf(50_000, { loose: true }));
