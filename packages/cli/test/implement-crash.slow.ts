// Kills `planwerk implement` at every checkpoint, around every remote write and inside every editing session.
import { cleanEnvironment, runCli } from "@planwerk/testkit";
import { bash, commit, hang, reply, startScriptedApi, usageLimit, write } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DONE, FIXED, host, model, ONE_FINDING, passOf, WORK } from "./implementing.js";

const BRANCH = "implement/issue-1-cart-discount";
const STAGES = [
  "plan",
  "approve",
  "workspace",
  "implement",
  "check",
  "simplify",
  "review",
  "apply",
  "review",
  "check",
  "push",
  "pull-request",
  "report",
];
const WRITES = ["addComment", "push", "createPullRequest", "addComment"];
const SESSIONS = ["adversarial", "apply", "claims", "finder", "implement", "plan", "re-review", "simplify"];
const NOTES = "Discounts are percentages.\n";

/** Runs the command until `at` says to kill it, runs it again, and checks that it all happened once. */
async function survive(at, signal = "SIGKILL") {
  const seen = { stages: [], writes: [], replies: [], ended: [], wasKilled: false };
  let first: ReturnType<typeof runCli>;
  const killIf = (isDue) => {
    if (!isDue || seen.wasKilled) return false;
    seen.wasKilled = true;
    first.kill(signal);
    return true;
  };
  // The notes are written once and left uncommitted, so only the run itself can bring them to the branch.
  const steps = [commit(DONE.title, WORK), write({ "NOTES.md": NOTES })];
  const implement = () => steps.shift() ?? reply(DONE);
  const play = model({ ...ONE_FINDING, implement });
  const api = await startScriptedApi(async (request) => {
    const pass = passOf(request);
    if (at.after && at.pass === pass && !seen.wasKilled)
      await vi.waitUntil(() => seen.ended.includes(at.after), 60_000);
    if (killIf(at.pass === pass && at.turn === request.turn)) return hang();
    const step = await play(request);
    if (step.content[0].name === "StructuredOutput") seen.replies.push(pass);
    return step;
  });
  const github = await startGitHub();
  github.around(async (request, proceed) => {
    if (!request.isWrite) return proceed();
    const isDue = seen.writes.push(request.operation) - 1 === at.write;
    await proceed();
    if (killIf(isDue && at.when === "unanswered")) await first;
  });
  if (at.when === "lost")
    github.fail("502-before", { on: (request) => request.isWrite && killIf(seen.writes.length - 1 === at.write) });
  const { origin, issue, cwd } = host(github);
  const args = ["implement", issue.reference, "--no-specialists", "--log-format", "json"];
  const env = cleanEnvironment(api.env, github.env);
  const onLog = (line) => {
    const { type, stage, pass } = line.startsWith("{") ? JSON.parse(line) : {};
    if (type === "session-ended") seen.ended.push(pass);
    if (type === "checkpoint") killIf(seen.stages.push(stage) - 1 === at.checkpoint);
  };

  try {
    first = runCli(args, { cwd, env, onLog });
    const killed = await first;
    if (signal === "SIGINT")
      expect([killed.code, origin.bare.read(BRANCH, "NOTES.md").trim()]).toEqual([130, NOTES.trim()]);
    const { code, stdout, stderr } = await runCli(args, { cwd, env });

    expect(code, stderr).toBe(0);
    expect(stdout).toMatch(/^STATUS: DONE$/m);
    expect(origin.bare.git("for-each-ref", "--format=%(refname:short)", "refs/heads").trim().split("\n")).toEqual([
      BRANCH,
      "main",
    ]);
    expect(origin.pulls.map(({ comments }) => comments)).toEqual([[]]);
    expect(issue.comments.map(({ body }) => body.split(" (")[0])).toEqual([
      "## Implementation Plan",
      "## Implementation Report",
    ]);
    expect(["src/cart.mjs", "NOTES.md"].map((path) => origin.bare.read(BRANCH, path).trim())).toEqual([
      FIXED.trim(),
      NOTES.trim(),
    ]);
    expect(origin.bare.git("log", "--format=%s", `main..${BRANCH}`)).not.toMatch(/fixup!|WIP/);
    expect(seen.replies.toSorted()).toEqual(SESSIONS);
    return seen;
  } finally {
    await Promise.all([api.close(), github.close()]);
  }
}

test("the sweep names every checkpoint and remote write of the run", async () => {
  expect(await survive({})).toMatchObject({ stages: STAGES, writes: WRITES, wasKilled: false });
});

describe("a killed run resumes to one branch and one pull request, and pays for nothing twice", () => {
  const points = [
    ...STAGES.map((stage, checkpoint) => [`at checkpoint ${checkpoint}, ${stage}`, { checkpoint }]),
    ...WRITES.flatMap((name, write) =>
      ["lost", "unanswered"].map((when) => [`with write ${write}, ${name}, ${when}`, { write, when }]),
    ),
    ...[1, 2].map((turn) => [`at turn ${turn} of the implementing session`, { pass: "implement", turn }]),
    ["in the applying session", { pass: "apply", turn: 1 }],
    ["after one finder has finished", { pass: "adversarial", turn: 0, after: "review" }],
    ["in the claim check", { pass: "claims", turn: 0 }],
  ];
  test.concurrent.each(points)("%s", async (_, at) => {
    expect((await survive(at)).wasKilled).toBe(true);
  });

  test("by Ctrl-C, which first pushes the uncommitted edits", async () => {
    expect((await survive({ pass: "implement", turn: 2 }, "SIGINT")).wasKilled).toBe(true);
  });
});

test("a read-only session that is killed or meets a limit goes on with what it had read, and still cannot write", async () => {
  let running: ReturnType<typeof runCli>;
  const finish = model();
  const api = await startScriptedApi((request) => {
    const pass = passOf(request);
    if (pass !== "plan" && pass !== "adversarial") return finish(request);
    if (request.turn === 0) return bash("cat src/cart.mjs");
    if (request.text.includes("You were interrupted"))
      return request.toolResults.length === 1 ? bash("touch written") : finish(request);
    if (pass === "adversarial") return usageLimit();
    running.kill("SIGKILL");
    return hang();
  });
  const github = await startGitHub();
  onTestFinished(() => Promise.all([api.close(), github.close()]).then(() => {}));
  const { issue, cwd } = host(github);
  const env = cleanEnvironment(api.env, github.env);
  const codes = [];
  while (codes.length < 3) {
    running = runCli(["implement", issue.reference, "--no-specialists", "--no-simplify"], { cwd, env });
    codes.push((await running).code);
  }

  expect(codes).toEqual([undefined, 3, 0]);
  for (const pass of ["plan", "adversarial"]) {
    const requests = api.requests.filter((request) => passOf(request) === pass);
    expect(new Set(requests.map(({ sessionId }) => sessionId)).size).toBe(1);
    expect(requests.at(-1).toolResults).toMatchObject([{ text: expect.stringContaining("total") }, { isError: true }]);
  }
});
