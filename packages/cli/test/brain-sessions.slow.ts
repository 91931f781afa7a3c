import { existsSync } from "node:fs";
import { join } from "node:path";
import { runCli } from "@planwerk/testkit";
import { bash, sequence, usageLimit } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { expect, onTestFinished, test } from "vitest";
import { reviewer, scenario, shop } from "./shop.js";

const HEADING = "Project History Search";
const offered = ({ system }) => /^ {4}(\S.* brain search \S+) --show/m.exec(system)[1];

async function project(script) {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const local = shop();
  const remote = github.addRepository("acme/shop", local);
  remote.addIssue({ title: "Inclusive loops", comments: ["The sentinel at the end is deliberate."] });
  return { github, local, remote, ...(await scenario(local.dir, script, github.env)) };
}

test("a review session can run the pinned search, and nothing chained to it", async () => {
  const commands = [
    (search) => `${search} 'loops "the sentinel"' --kind issue`,
    (search) => `${search} --show issues/1.md:2`,
    (search) => `${search} sentinel; touch marker`,
    (search) => `${search} sentinel && touch marker`,
    (search) => `${search} $(touch marker)`,
    (search) => `${search} sentinel > marker`,
    (search) => `${search}-private sentinel`,
    (search) => search.replace("search", "sync"),
    (_, mirror) => `cat ${mirror}/issues/1.md`,
  ];
  let mirror: string;
  const steps = commands.map((command) => (request) => bash(command(offered(request), mirror)));
  const { github, local, api, run, json } = await project(sequence(...steps, reviewer()));
  github.addRepository("acme/shop-private").addIssue({ title: "The sentinel is deliberate" });
  await run("brain", "sync", "acme/shop-private");
  ({ mirror } = await json("brain", "sync"));

  expect((await run("review", "--brain")).code).toBe(0);
  const [found, shown, ...refused] = api.sessions()[0].toolResults.map(({ text }) => text);
  expect(found).toMatch(/^1 hit .*issues\/1.md:2/s);
  expect(shown).toContain("  | The sentinel at the end is deliberate.");
  expect(refused).toEqual(Array(7).fill(expect.stringMatching(/denied|blocked/i)));
  expect(refused.join()).not.toContain("deliberate");
  expect(existsSync(join(local.dir, "marker"))).toBe(false);
});

test("the opt-in follows flag, config and variable, and a missing mirror only warns", async () => {
  const { local, env, run } = await project();
  const prompt = (variable, ...flags) =>
    runCli(["review", "--print-prompt", ...flags], { cwd: local.dir, env: { ...env, PLANWERK_BRAIN: variable } });
  const isOffered = async (...args) => (await prompt(...args)).stdout.includes(HEADING);
  const plain = (await prompt("")).stdout;
  expect(await prompt("", "--brain")).toMatchObject({
    code: 0,
    stdout: plain,
    stderr: expect.stringContaining("brain sync"),
  });

  await run("brain", "sync");
  expect((await prompt("")).stdout).toBe(plain);
  expect([await isOffered("1"), await isOffered("1", "--no-brain", "--brain")]).toEqual([true, false]);
  local.write({ ".planwerk/config.yaml": "brain:\n  enabled: false\n" });
  expect([await isOffered("1"), await isOffered("", "--brain")]).toEqual([false, true]);
});

test("a cached review holds until a sync changes the mirror", async () => {
  const { remote, api, run } = await project();
  await run("brain", "sync");
  await run("review", "--brain");
  await run("review", "--brain");
  await run("brain", "sync");
  await run("review", "--brain");
  expect(api.sessions()).toHaveLength(1);
  remote.issues[0].addComment({ body: "No longer." });
  await run("brain", "sync");
  await run("review", "--brain");
  expect(api.sessions()).toHaveLength(2);
});

test.each([["audit"], ["propose"], ["elaborate", "1"], ["implement", "1", "--allow-unelaborated"]])(
  "the first session of %s can search too",
  async (...args) => {
    const { api, run } = await project(sequence((request) => bash(`${offered(request)} sentinel`), usageLimit()));
    await run("brain", "sync");
    await run(...args, "--brain");
    expect(api.sessions()[0].toolResults[0].text).toMatch(/^1 hit .*deliberate/s);
  },
);
