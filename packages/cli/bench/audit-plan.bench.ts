// `audit --dry-run` through the built CLI, on repositories of 5,000 and 50,000 different files.
import { execFileSync } from "node:child_process";
import { createRepository, runCli, type TestRepository } from "@planwerk/testkit";

const RUNS = 5;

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

async function median(work: () => unknown): Promise<number> {
  const seconds: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await work();
    seconds.push((performance.now() - start) / 1000);
  }
  return seconds.sort((a, b) => a - b)[RUNS >> 1] ?? 0;
}

async function measure(label: string, repository: TestRepository): Promise<number> {
  let total = "";
  const planning = await median(async () => {
    const { code, stdout, stderr } = await runCli(["audit", "--dry-run"], { cwd: repository.dir, env: repository.env });
    if (code !== 0) throw new Error(stderr);
    total = /^Total +(\d+)/m.exec(stdout)?.[1] ?? "no";
  });
  const listing = await median(() => repository.git("ls-tree", "-r", "--long", "HEAD"));
  const ratio = (planning / listing).toFixed(1);
  console.log(
    `${total} files${label}: ${planning.toFixed(2)} s, ${ratio} times one git ls-tree (target: 3 s for 50,000)`,
  );
  return planning;
}

const small = await measure("", repositoryOf(5000));
const large = repositoryOf(50_000);
console.log(`Ten times the files take ${((await measure("", large)) / small).toFixed(1)} times as long`);
large.write({ ".gitattributes": "*.pb.ts linguist-generated\n" });
await measure(", with an uncommitted .gitattributes", large);
await measure(", as loose objects", repositoryOf(50_000, { loose: true }));
