// check, branch, plan, document, implement and runs, and the main calls of the checks and git packages.
import { cpSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { parseOutput, verifyChange } from "@planwerk/checks";
import { diffBetween, openRepository, snapshot } from "@planwerk/git";
import { cleanEnvironment, createRepository } from "@planwerk/testkit";
import { reply, type Script, sequence, startScriptedApi, write } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { findRun } from "@planwerk/workflows/runs";
import { DONE, FILES, host, ISSUE, model, WORK } from "../test/implementing.js";
import { mustRun, timeAtScale } from "./scale.js";

type Afterwards = (step: () => unknown) => void;

const REPOSITORY = { small: 100, large: 10_000, unit: "files" };
const BARE = ["--no-plan", "--no-simplify", "--no-review"];
const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));
const modules = (count: number, value = 0) =>
  Object.fromEntries(times(count, (index) => [`lib/${index % 100}/${index}.js`, `export default ${index + value};\n`]));
const tap = (count: number) =>
  times(count, (index) => `not ok ${index} - case ${index}\n  ---\n  error: "${index} is not 0"\n  ...\n`).join("");

function repository(files: Record<string, string>, afterwards: Afterwards) {
  const repo = createRepository(files);
  afterwards(() => rmSync(repo.dir, { recursive: true }));
  return repo;
}

function onBranch(base: Record<string, string>, change: Record<string, string>, afterwards: Afterwards) {
  const repo = repository(base, afterwards);
  repo.git("switch", "--quiet", "--create", "topic");
  repo.write(change);
  return repo;
}

async function scripted(script: Script, afterwards: Afterwards) {
  const api = await startScriptedApi(script);
  afterwards(() => api.close());
  return api;
}

async function hosted(afterwards: Afterwards) {
  const github = await startGitHub();
  afterwards(() => github.close().then(() => `${github.requests.length} requests`));
  return github;
}

await timeAtScale("`check`, green", REPOSITORY, (files, afterwards) => {
  const { dir: cwd, env } = onBranch(modules(files), modules(files / 100, 1), afterwards);
  return () => mustRun(["check", "--", "true"], { cwd, env });
});

await timeAtScale("`check`, red on both sides", { small: 10, large: 10_000, unit: "failures" }, (count, afterwards) => {
  const base = { log: tap(count), "check.sh": "cat log; exit 1" };
  const { dir: cwd, env } = onBranch(base, { log: tap(count + 1) }, afterwards);
  return () => mustRun(["check", "--", "sh", "check.sh"], { cwd, env }, 1);
});

for (const [name, conflicting] of [
  ["`branch fold`", false],
  ["`branch fold`, with a conflict", true],
] as const) {
  await timeAtScale(name, { small: 3, large: 50, unit: "commits and fixups" }, (count, afterwards) => {
    const repo = onBranch({ shared: "" }, {}, afterwards);
    times(count, (index) => repo.commit(`Step ${index}.`, { [`${index}.txt`]: "draft\n", shared: `${index}\n` }));
    times(count, (index) => repo.commit(`fixup! Step ${index}.`, { [`${index}.txt`]: "final\n" }));
    if (conflicting) repo.commit("fixup! Step 0.", { shared: "last\n" });
    return () => mustRun(["branch", "fold", "--model", "m-1"], { cwd: repo.dir, env: repo.env });
  });
}

await timeAtScale(
  "`branch publish`, `status`",
  { small: 3, large: 100, unit: "commits" },
  async (count, afterwards) => {
    const github = await hosted(afterwards);
    const { origin } = host(github);
    origin.ci = () => times(count, (index) => ({ name: `job ${index}` }));
    const clone = origin.clone();
    clone.git("switch", "--quiet", "--create", "topic");
    times(count, (index) => clone.commit(`Step ${index}`, { [`${index}.txt`]: "text\n" }));
    const place = { cwd: clone.dir, env: cleanEnvironment(github.env) };
    return async () => {
      await mustRun(["branch", "publish", "--pull", "-"], { ...place, input: "# Steps\n\nAll of them.\n" });
      await mustRun(["branch", "status"], place);
    };
  },
);

await timeAtScale("`plan --task`", REPOSITORY, async (files, afterwards) => {
  const [{ dir: cwd }, api] = [repository(modules(files), afterwards), await scripted(model(), afterwards)];
  const input = `${ISSUE.body}\n## Notes\n\n${"The cart keeps its total.\n".repeat(files / 4)}`;
  return () => mustRun(["plan", "--task", "-"], { cwd, env: cleanEnvironment(api.env), input });
});

await timeAtScale("`document`", REPOSITORY, async (files, afterwards) => {
  const survey = reply({ state: "update", reason: "It is new.", documents: ["plan.md"], branch_name: "plan" });
  const writing = sequence(write({ "plan.md": "# Plan\n" }), reply({ status: "DONE", summary: "Recorded." }));
  const api = await scripted(
    (request) => (request.schemaKeys.includes("state") ? survey : writing(request)),
    afterwards,
  );
  const place = { cwd: repository(modules(files), afterwards).dir, env: cleanEnvironment(api.env) };
  return () => mustRun(["document", "--plan", "-", "--", "true"], { ...place, input: "Add discounts." });
});

const building = model({ implement: sequence(write(WORK), reply(DONE)) });

await timeAtScale("`implement`", REPOSITORY, async (files, afterwards) => {
  const [github, api] = [await hosted(afterwards), await scripted(building, afterwards)];
  const { issue, cwd } = host(github, modules(files));
  const env = cleanEnvironment(api.env, github.env);
  return () => mustRun(["implement", issue.reference, "--no-specialists"], { cwd, env });
});

// One real record, of a repository whose base has 200 failing tests, is copied under other subjects.
const steps: (() => unknown)[] = [];
const backlog = {
  ...FILES,
  ".planwerk/config.yaml": "checks: sh check.sh",
  "check.sh": `cat <<.\n${tap(200)}.\nexit 1`,
};
const first = await scripted(building, (step) => steps.push(step));
const home = { cwd: repository(backlog, (step) => steps.push(step)).dir, env: cleanEnvironment(first.env) };
await mustRun(["implement", "--task", "-", ...BARE], { ...home, input: ISSUE.body });
const { record: path, id } = await findRun(undefined, home.env);

for (const args of [["list"], ["show", id]]) {
  await timeAtScale(`\`runs ${args[0]}\``, { small: 5, large: 500, unit: "runs" }, (count, afterwards) => {
    for (const folder of times(count - 1, (index) => `${dirname(path)}-${index}`)) {
      cpSync(path, `${folder}/copy-${folder.split("-").at(-1)}.jsonl`);
      afterwards(() => rmSync(folder, { recursive: true }));
    }
    return () => mustRun(["runs", ...args], home);
  });
}
for (const step of steps) await step();

await timeAtScale("`parseOutput`", { small: 100, large: 20_000, unit: "KB" }, (kilobytes) => {
  const sample = readFileSync("packages/checks/test/fixtures/output/node-tap.txt", "utf8");
  const log = sample.repeat((kilobytes * 1000) / sample.length);
  return () => parseOutput(log);
});

await timeAtScale("`verifyChange`", { small: 10, large: 2000, unit: "changed test files" }, (files, afterwards) => {
  const tests = (body: string) =>
    Object.fromEntries(times(files, (index) => [`test/${index}.test.js`, `test("case ${index}", () => ${body});\n`]));
  const { dir: directory, env } = onBranch(tests("0"), tests("1"), afterwards);
  return () => verifyChange({ directory, env, command: ["true"] });
});

await timeAtScale("`snapshot`, `diffBetween`", { ...REPOSITORY, large: 5000 }, async (files, afterwards) => {
  const { dir, env } = onBranch(modules(files), modules(files, 1), afterwards);
  const checkout = await openRepository(dir, { env });
  return async () => {
    const { repository, tree, dispose } = await snapshot(checkout);
    await diffBetween(repository, "HEAD", tree).finally(dispose);
  };
});
