import { createRepository, temporaryDirectory } from "@planwerk/testkit";
import { reply, sequence, write } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { expect, onTestFinished, test } from "vitest";
import { DONE, moduleOf, QUICK } from "./shipping.js";
import { scenario } from "./shop.js";

const canary = (place) => `ghp_${place}${"Zq7".repeat(12)}`.slice(0, 40);
const CANARY = /ghp_\w*Zq7Zq7/g;

test("a secret in CI, a check's output, a thread, a file name or the environment is in no prompt, post or output", async () => {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const check = `console.log("not ok 1 - sends ${canary("output")}", process.env); process.exit(+fs.existsSync("bad"))`;
  const files = {
    ".planwerk/config.yaml": "checks:\n  - node check.cjs\n",
    "check.cjs": `const fs = require("node:fs"); ${check}\n`,
  };
  const origin = github.addRepository("acme/shop", createRepository(files));
  const named = `src/${canary("file")}.js`;
  const log = [`\u001b[31m${canary("colour")}`, `not ok 1 - sends ${canary("log")}`, `${named}:1:1: error: bad`].join(
    "\n",
  );
  const red = [
    { name: `test (${canary("job")})`, workflow: canary("workflow"), conclusion: "FAILURE", log },
    { context: "deploy", state: "FAILURE", description: canary("status"), targetUrl: `https://ci/?t=${canary("url")}` },
  ];
  origin.ci = ({ read }) => (read("src/cart.js")?.includes("broken") ? red : [{ name: "test" }]);
  origin.commit("topic", `Add ${canary("subject")}`, { ...moduleOf("cart", "broken"), [named]: `${canary("diff")}\n` });
  const pull = origin.openPull({ head: "topic", title: canary("title"), body: canary("body") });
  const { id } = pull.addThread({ path: named, line: 1, body: `Use ${canary("thread")}` });

  const said = `It was ${canary("reply")}.`;
  const edit = (edits, more) =>
    sequence(write(edits), reply({ ...DONE, summary: said, concerns: [said], commit_message: said, ...more }));
  const { api, run } = await scenario(
    temporaryDirectory(),
    (request) => {
      const has = (key) => request.schemaKeys.includes(key);
      if (has("commits")) return reply({ commits: [], summary: said, recommendation: said });
      if (has("threads")) {
        return edit(
          { "notes.md": "x\n" },
          { threads: [{ thread_id: id, files: ["notes.md"], summary: said }] },
        )(request);
      }
      // Each attempt breaks the local check, so its output goes back to a session and into the report.
      return edit({ ...moduleOf("cart"), bad: "x\n" }, { causes: [{ check: "test", cause: said }] })(request);
    },
    { ...github.env, DEPLOY_TOKEN: canary("environment") },
  );

  const runs = [
    await run("fix", pull.reference, "--dry-run"),
    await run("fix", pull.reference, "--dry-run", "--format", "json"),
    await run("fix", pull.reference, ...QUICK),
    await run("address", pull.reference, "--dry-run"),
    await run("address", pull.reference),
  ];
  origin.commit("main", "Add tax", moduleOf("tax"));
  runs.push(await run("rebase", pull.reference));
  expect(
    runs.map(({ code }) => code),
    runs.map(({ stderr }) => stderr).join(),
  ).toEqual([0, 0, 1, 0, 0, 0]);
  expect(api.requests.some(({ text }) => text.includes("The edit breaks local checks"))).toBe(true);
  expect([pull.comments.length, pull.threads[0].comments.length]).toEqual([3, 2]);

  const written = {
    output: runs.flatMap(({ stdout, stderr }) => [stdout, stderr]),
    prompts: api.sessions().flatMap(({ system, text }) => [system, text]),
    posts: [...pull.comments, pull.threads[0].comments[1]].map(({ body }) => body),
    commit: [origin.bare.git("log", "-1", "--format=%B", "topic")],
  };
  const leaks = Object.entries(written).flatMap(
    ([place, texts]) =>
      texts
        .join("\n")
        .match(CANARY)
        ?.map((one) => `${place}: ${one}`) ?? [],
  );
  expect(leaks).toEqual([]);
});
