// Stops `planwerk ship` at every checkpoint and after every remote write, and runs it with all of its stages.
import { cleanEnvironment, runCli, temporaryDirectory } from "@planwerk/testkit";
import { hang, reply, startScriptedApi } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { expect, onTestFinished, test } from "vitest";
import { PLAN } from "./planning.js";
import {
  BARE,
  building,
  ciFor,
  FILES,
  filesAt,
  hostMetaIssue,
  moduleOf,
  nameIn,
  QUICK,
  repairing,
  resolving,
  subjects,
} from "./shipping.js";
import { scenario } from "./shop.js";

/** One Sub Issue whose CI is red once, and whose branch then conflicts. `at` is a write, stage or session, and its count. */
async function survive(at, signal, { elsewhere = false } = {}) {
  const steps = [];
  const reach = (name) => {
    const step = `${name} ${steps.filter((one) => one.startsWith(`${name} `)).length + 1}`;
    steps.push(step);
    if (step === at) first.kill(signal);
    return step === at;
  };
  const api = await startScriptedApi((request) => {
    const has = (key) => request.schemaKeys.includes(key);
    // By its second turn a session has edited, and nothing is committed.
    if (!has("work_packages") && request.turn === 1 && reach(has("causes") ? "session:fix" : "session:rebase"))
      return hang();
    if (has("causes")) return repairing("cart")(request);
    if (has("resolutions")) return resolving("modules.txt", "core\nfees\ncart\n")(request);
    // A session on another machine finds the branch as the first left it.
    const isAdopted = request.text.includes("Work that is already here");
    return building("cart", isAdopted ? {} : { ...moduleOf("cart", "broken"), "modules.txt": "core\ncart\n" })(request);
  });
  const github = await startGitHub();
  const { origin, meta, add } = hostMetaIssue(github);
  add("cart");
  origin.ci = ciFor("cart");
  origin.closesLinkedIssues = at !== "mergePullRequest 1";
  github.around(async (request, proceed) => {
    await proceed();
    if (!request.isWrite) return;
    const isDue = reach(request.operation);
    if (steps.at(-1) === "push 2") origin.commit("main", "Add fees", { "modules.txt": "core\nfees\n" });
    // The write has landed, and its answer never arrives.
    if (isDue) await first;
  });
  const args = ["ship", meta.reference, ...BARE, ...QUICK, "--log-format", "json"];
  const machine = () => ({ cwd: temporaryDirectory(), env: cleanEnvironment(api.env, github.env) });
  const here = machine();
  const onLog = (line) =>
    line.includes('"type":"checkpoint"') && reach(`stage:${JSON.parse(line).stage.split(" ")[0]}`);
  const first = runCli(args, { ...here, onLog });
  try {
    expect((await first).code, steps.join(", ")).toBe(signal === "SIGINT" ? 130 : undefined);
    const { code, stderr } = await runCli(args, elsewhere ? machine() : here);
    expect(code, stderr).toBe(0);
    expect(filesAt(origin, "main"), stderr).toEqual({
      ...FILES,
      ...moduleOf("cart"),
      "modules.txt": "core\nfees\ncart\n",
    });
    expect(subjects(origin, "main")).toEqual(["Start the project", "Add fees", "Add cart"]);
    expect([origin.pulls.length, meta.comments.length, meta.state]).toEqual([1, 1, "CLOSED"]);
    expect(origin.pulls[0].comments.length).toBeLessThanOrEqual(2);
    expect(origin.pulls[0].body, steps.join()).toContain(origin.pulls[0].headRefOid);
  } finally {
    await Promise.all([api.close(), github.close()]);
  }
}

// Those of `implement` have their own sweep.
const STEPS = [
  "addComment 1",
  "stage:report 1",
  "markPullRequestReadyForReview 1",
  "stage:watch 1",
  "stage:worktree 1",
  "session:fix 1",
  "stage:repair 1",
  "push 2",
  "addComment 3",
  "stage:publish 1",
  "stage:watch 2",
  "stage:worktree 2",
  "stage:replay 1",
  "session:rebase 1",
  "stage:resolve 1",
  "stage:verify 1",
  "push 3",
  "addComment 4",
  "stage:publish 2",
  "stage:watch 3",
  "mergePullRequest 1",
  "closeIssue 1",
];

test.concurrent.each(STEPS)("killed at %s, it goes on and merges the same thing once", (step) =>
  survive(step, "SIGKILL"),
);

test.concurrent.each(["session:fix 1", "stage:replay 1"])("cancelled at %s, it goes on", (step) =>
  survive(step, "SIGINT"),
);

test.concurrent.each(["createPullRequest 1", "push 2"])("killed at %s, it goes on on another machine", (step) =>
  survive(step, "SIGKILL", { elsewhere: true }),
);

const LESSON = {
  path: "memory/modules.md",
  text: "# List each module\n\n**Summary**: modules.txt names them all.\n",
  reason: "The plan says so.",
};

test("with every stage on, the wiki reaches the sessions, and captured pages are written only with --yes", async () => {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const { origin, meta, add } = hostMetaIssue(github);
  origin.ci = ciFor("cart");
  origin.addWiki({ "memory/prices.md": "# Prices are whole cents\n\nNever use floats.\n" });
  const [cart, tax] = [add("cart"), add("tax")];
  const { api, run } = await scenario(
    temporaryDirectory(),
    (request) => {
      const has = (key) => request.schemaKeys.includes(key);
      const name = nameIn(request);
      if (has("candidates")) {
        const change_set = [{ path: "modules.txt", action: "modify", change: "List it." }];
        return reply({ ...PLAN, ground_truth: [], change_set, coverage: [{ criterion: 1, by: "The module." }] });
      }
      if (has("work_packages")) return building(name, moduleOf(name, name === "cart" ? "broken" : "sound"))(request);
      if (has("causes")) return repairing("cart")(request);
      return reply(has("findings") ? { findings: [], summary: "Fine." } : { pages: [LESSON] });
    },
    github.env,
  );
  const ship = (issue, ...flags) =>
    run("ship", meta.reference, "--only", String(issue.number), "--wiki", "--capture-wiki", ...QUICK, ...flags);

  expect(await ship(cart)).toMatchObject({ code: 0, stderr: expect.stringContaining("Add --yes to write them") });
  expect(origin.wiki.files("master")).toEqual(["memory/prices.md"]);
  const editing = api
    .sessions()
    .filter(({ schemaKeys }) => schemaKeys.includes("status") && !schemaKeys.includes("candidates"));
  expect(editing.map(({ system }) => system.includes("Prices are whole cents"))).toEqual([true, true]);

  expect((await ship(tax, "--yes")).code).toBe(0);
  expect([origin.wiki.files("master").length, meta.state]).toEqual([2, "CLOSED"]);
});
