import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanEnvironment, createRepository, projectRoot, temporaryDirectory } from "@planwerk/testkit";
import { costing, hang, httpError, reply } from "@planwerk/testkit/api";
import { execa } from "execa";
import { expect, test } from "vitest";
import { filesOf } from "../src/cases/files.js";
import { caseFolder, finds, meanCase, meanFinding, meanLabel, readJson, runEval, serve } from "./helpers.js";

const fresh = (name) => join(temporaryDirectory(), name);
const cases = caseFolder({ "divides-by-zero": meanCase });

const slowSum = {
  ...meanFinding,
  title: "total is called with a generator",
  line: 2,
  code_snippet: "return sum(values)",
  problem: "A second pass over it gives nothing.",
};

test("the scripted mode needs no login, and says that it tests the harness only", async () => {
  const env = cleanEnvironment();
  const main = ["--conditions", "planwerk-source", "--import", "tsx", "eval/src/main.ts"];
  const args = [...main, "--scripted", "--case", "ts-duration-settings"];
  const { stdout } = await execa(process.execPath, args, { cwd: projectRoot, env, extendEnv: false });
  expect(stdout).toMatch(/^Recall +100\.0% \(1\/1\)\nPrecision +100\.0% \(1\/1\)$/m);
  expect(stdout).toContain("tests the harness only");
  expect(stdout).toContain("model-labelled");
  expect(readdirSync(env.TMPDIR).filter((name) => /^(?:planwerk|pw)-/.test(name))).toEqual([]);
});

test("a run is scored by pass, and the model sees neither the labels nor the case's name", async () => {
  const api = await serve(({ text }) =>
    costing(0.5, /adversar|break/i.test(text) ? finds(meanFinding) : finds(slowSum)),
  );
  const out = fresh("report.json");
  const { code, stdout } = await runEval(
    ["--cases", cases, "--thorough", "--finder-model", "sonnet", "--out", out],
    api.env,
  );

  expect(stdout).toMatch(/^review +0\.0% \(0\/1\) +0 +\$0\.500 +claude-sonnet/m);
  expect(stdout).toMatch(/^adversarial +100\.0% \(1\/1\) +1 /m);
  expect(stdout).toContain("false alarm: total is called with a generator (stats.py:2)");
  expect(readJson(out)).toMatchObject({
    notes: [],
    totals: { recall: { count: 1, of: 1 }, precision: { count: 1, of: 2 }, severity: { count: 1, of: 1 } },
    spent_usd: expect.closeTo(1),
  });
  const sent = JSON.stringify(api.requests.map(({ body }) => body));
  expect(sent).toContain("Add the mean");
  expect(sent, "the patterns of the case's language").toContain("Iterator consumed twice");
  for (const secret of ["divides-by-zero", meanLabel.summary, cases]) expect(sent).not.toContain(secret);
  expect(code).toBe(0);
});

test("a run that loses a pass is tried once more, and is never scored", async () => {
  const api = await serve(() => httpError(400));
  const { code, stdout } = await runEval(["--cases", cases], api.env);
  expect(api.sessions()).toHaveLength(2);
  expect(stdout).toMatch(/not scored\. The review pass failed.*^Recall +-$.*INCOMPLETE: 1 of 1/ms);
  expect(code).toBe(3);
});

test("the budget holds for the whole eval, and what finished is kept", async () => {
  const api = await serve(() => costing(1, finds(meanFinding)));
  const recording = fresh("replies");
  const args = ["--cases", cases, "--runs", "3", "--concurrency", "1", "--max-cost", "1.5", "--record", recording];
  const { code, stdout } = await runEval(args, api.env);
  expect(api.sessions()).toHaveLength(2);
  expect(stdout).toContain("run 3: not scored");
  expect(readdirSync(recording)).toContain("divides-by-zero.run-1.json");
  expect(code).toBe(3);
});

test("cancelling stops the sessions and removes the checkouts", async () => {
  const cancellation = new AbortController();
  const api = await serve(() => {
    cancellation.abort();
    return hang();
  });
  const TMPDIR = temporaryDirectory();
  const { code } = await runEval(["--cases", cases], { ...api.env, TMPDIR }, cancellation.signal);
  expect(api.sessions()).toHaveLength(1);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("planwerk-"))).toEqual([]);
  expect(code).toBe(130);
});

test("a recording of a repository's history replays without a model, and a regression exits 1", async () => {
  const repository = createRepository(meanCase.base);
  repository.commit("Add the mean", filesOf(meanCase).head);
  const history = { version: 1, repository: repository.dir, base: "HEAD~1", head: "HEAD", defects: [meanLabel] };
  const own = ["--cases", caseFolder({ mean: history })];
  const [recording, baseline, replayed] = [fresh("replies"), fresh("baseline.json"), fresh("replayed.json")];
  const api = await serve(() => finds(meanFinding));
  expect((await runEval([...own, "--runs", "3", "--record", recording, "--out", baseline], api.env)).code).toBe(0);

  const replay = [...own, "--replay", recording, "--baseline", baseline];
  expect(await runEval([...replay, "--out", replayed])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("baseline: holds"),
  });
  expect(readJson(replayed)).toMatchObject({ scored: readJson(baseline).scored, spent_usd: 0 });

  const second = join(recording, "mean.run-2.json");
  const missed = readJson(second);
  missed.sessions[0].reply.findings = [];
  writeFileSync(second, JSON.stringify(missed));
  const regressed = await runEval(replay);
  expect(regressed.stdout).toContain("Recall on mean fell from 100.0% (3/3) to 66.7% (2/3).");
  expect(regressed.code).toBe(1);

  rmSync(second);
  expect(await runEval(replay)).toMatchObject({ code: 3, stdout: expect.stringContaining("inconclusive") });

  // None of these may pay for a session.
  const tooFew = await runEval([...own, "--baseline", baseline, "--runs", "2"], api.env);
  expect(tooFew).toMatchObject({ code: 3, stdout: expect.stringContaining("No case was run") });
  expect((await runEval([...own, "--baseline", baseline, "--thorough"], api.env)).code).toBe(2);
  expect((await runEval([...own, "--record", recording], api.env)).stderr).toContain("is not empty");
  expect(api.sessions()).toHaveLength(3);

  repository.commit("Move on", { "stats.py": `${repository.read("stats.py")}# More.\n` });
  expect((await runEval(replay)).stderr).toContain("before the sources of mean changed");
});

test("a replayed verdict follows its claim, and a claim without one is counted", async () => {
  const [wrong, right] = [slowSum, meanFinding].map((finding) => ({ ...finding, severity: "CRITICAL" }));
  const evidence = [{ file: "stats.py", quote: "def total(values):" }];
  const api = await serve(({ schemaKeys, text }) => {
    if (!schemaKeys.includes("verdicts")) return finds(wrong, right);
    const index = Number(/"index":(\d+),"title":"total/.exec(text)[1]);
    const verdicts = [
      { index, verdict: "refuted", reason: "It is a list.", evidence },
      { index: 1 - index, verdict: "confirmed", reason: "It divides." },
    ];
    return reply({ verdicts });
  });
  const recording = fresh("replies");
  await runEval(["--cases", cases, "--record", recording], api.env);

  const path = join(recording, "divides-by-zero.run-1.json");
  const recorded = readJson(path);
  const replayWith = async (...findings) => {
    recorded.sessions[0].reply.findings = findings;
    writeFileSync(path, JSON.stringify(recorded));
    const out = fresh("report.json");
    await runEval(["--cases", cases, "--replay", recording, "--out", out]);
    const { totals, scored } = readJson(out);
    return { found: totals.recall.count, counted: totals.precision.of, unanswered: scored[0].unanswered };
  };
  expect(await replayWith(right)).toEqual({ found: 1, counted: 1, unanswered: 0 });
  expect(await replayWith(wrong)).toEqual({ found: 0, counted: 0, unanswered: 0 });
  expect(await replayWith({ ...wrong, title: "Reworded" })).toEqual({ found: 0, counted: 1, unanswered: 1 });
});
