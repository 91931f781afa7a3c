// Stops `planwerk ship` at every checkpoint and after every remote write, and runs it with all of its stages.
import { cleanEnvironment, runCli, temporaryDirectory } from "@planwerk/testkit";
import { reply, startScriptedApi } from "@planwerk/testkit/api";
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

/** One Sub Issue whose CI is red once, and whose branch conflicts once it is green. It is stopped at the `at`th step. */
async function survive(at, signal, { elsewhere = false } = {}) {
  const api = await startScriptedApi((request) => {
    if (request.schemaKeys.includes("causes")) return repairing("cart")(request);
    if (request.schemaKeys.includes("resolutions")) return resolving("modules.txt", "core\nfees\ncart\n")(request);
    // A session on another machine finds the branch as the first left it.
    const files = request.text.includes("Work that is already here")
      ? {}
      : { ...moduleOf("cart", "broken"), "modules.txt": "core\ncart\n" };
    return building("cart", files)(request);
  });
  const github = await startGitHub();
  const { origin, meta, add } = hostMetaIssue(github);
  add("cart");
  origin.ci = ciFor("cart");
  const steps = [];
  let first: ReturnType<typeof runCli>;
  let pushes = 0;
  const reach = (step) => {
    if (steps.push(step) - 1 !== at) return false;
    first.kill(signal);
    return true;
  };
  github.around(async (request, proceed) => {
    await proceed();
    if (request.operation === "push" && request.isWrite && ++pushes === 2)
      origin.commit("main", "Add fees", { "modules.txt": "core\nfees\n" });
    if (request.isWrite && reach(request.operation) && signal === "SIGKILL") await first;
  });
  const args = ["ship", meta.reference, ...BARE, ...QUICK, "--log-format", "json"];
  const machine = () => ({ cwd: temporaryDirectory(), env: cleanEnvironment(api.env, github.env) });
  const here = machine();
  try {
    first = runCli(args, {
      ...here,
      onLog: (line) => line.includes('"type":"checkpoint"') && reach(JSON.parse(line).stage),
    });
    await first;
    const { code, stderr } = await runCli(args, elsewhere ? machine() : here);
    const where = `${signal} at ${steps[at]} (${at})\n${stderr}`;
    expect(code, where).toBe(0);
    expect(filesAt(origin, "main"), where).toEqual({
      ...FILES,
      ...moduleOf("cart"),
      "modules.txt": "core\nfees\ncart\n",
    });
    expect(subjects(origin, "main"), where).toEqual(["Start the project", "Add fees", "Add cart"]);
    expect([origin.pulls.length, meta.comments.length, meta.state], where).toEqual([1, 1, "CLOSED"]);
    return steps;
  } finally {
    await Promise.all([api.close(), github.close()]);
  }
}

test("killed anywhere, it goes on and merges the same thing once", async () => {
  const steps = await survive(-1);
  expect(steps).toEqual(expect.arrayContaining(["repair of #2", "resolve of #2", "mergePullRequest"]));
  for (const at of steps.keys()) await survive(at, "SIGKILL");
});

test("it goes on after Ctrl-C, and on another machine", async () => {
  const steps = await survive(-1);
  for (const step of ["repair of #2", "replay of #2"]) await survive(steps.indexOf(step), "SIGINT");
  for (const step of ["createPullRequest", "publish of #2", "resolve of #2"])
    await survive(steps.indexOf(step), "SIGKILL", { elsewhere: true });
});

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
