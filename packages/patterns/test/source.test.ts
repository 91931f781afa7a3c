import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPatterns, openPatternSource, readerOf } from "@planwerk/patterns";
import { cleanEnvironment, createRepository, temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { afterAll, afterEach, expect, test } from "vitest";
import { names, pattern } from "./helpers.js";

const github = await startGitHub();
afterEach(() => github.heal());
afterAll(() => github.close());

const local = createRepository({ "top.md": pattern("Top"), "team/go/a.md": pattern("Team") });
const first = local.git("rev-parse", "HEAD");
local.git("branch", "release/1");
local.commit("Add one", { "team/b.md": pattern("Later") });
github.addRepository("acme/rules", local);

const signedIn = () => ({ env: cleanEnvironment(), serverUrl: github.url, token: async () => github.env.GH_TOKEN });
const load = async (source, options) =>
  names((await loadPatterns({ builtIn: false, extra: [await openPatternSource(source, options)] })).patterns);
const cacheFiles = (env) => {
  const folder = join(env.HOME, ".cache/planwerk/patterns");
  return readdirSync(folder).map((file) => join(folder, file));
};

test("a directory is read recursively, and one file will do", async () => {
  const cwd = temporaryDirectory();
  writeFiles(cwd, { "mine/a/b/c.md": pattern("Deep"), "mine/d.md": pattern("Flat") });
  expect(await load("mine", { cwd })).toEqual(["Deep", "Flat"]);
  expect(await load("mine/d.md", { cwd })).toEqual(["Flat"]);
  await expect(load("yours", { cwd })).rejects.toMatchObject({ code: "patterns.no-directory", kind: "usage" });
  expect(await load("./mine/", { cwd, within: readerOf({ "mine/x.md": pattern("Base") }) })).toEqual(["Base"]);
});

test.each([
  ["github:acme/rules", ["Later", "Team", "Top"]],
  ["github:acme/rules/team@release/1", ["Team"]],
  [`github:acme/rules@${first.slice(0, 8)}`, ["Team", "Top"]],
  [`git+${github.url}/acme/rules.git#${first}:team/go`, ["Team"]],
])("remote source %# selects its ref and folder", async (source, expected) => {
  expect(await load(source, signedIn())).toEqual(expected);
});

test.each(["github:acme", "https://example.com/a.git", "git+ssh://example.com/a", "github:acme/rules@--all"])(
  "%s is refused as wrong usage",
  (source) => expect(load(source, signedIn())).rejects.toMatchObject({ kind: "usage" }),
);

test("a source is cached for its TTL, and its last copy serves when the server is down", async () => {
  const remote = github.addRepository("acme/moving", createRepository({ "a.md": pattern("One") }));
  const options = signedIn();
  await load("github:acme/moving", options);
  remote.commit("main", "Rename", { "a.md": pattern("Two") });

  github.requests.length = 0;
  expect(await load("github:acme/moving", options)).toEqual(["One"]);
  expect(await load("github:acme/moving", { ...options, ttlMs: 0 })).toEqual(["One"]);
  expect(github.requests).toEqual([]);
  expect(await load("github:acme/moving", { ...options, ttlMs: 1 })).toEqual(["Two"]);

  github.fail("502-before", { on: "refs", times: 99 });
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  expect(await load("github:acme/moving", { ...options, ttlMs: 1, onWarning })).toEqual(["Two"]);
  expect(warnings).toEqual([expect.stringContaining("could not be fetched again")]);

  for (const file of cacheFiles(options.env)) writeFileSync(file, "{ cut off");
  await expect(load("github:acme/moving", options)).rejects.toMatchObject({ code: "patterns.fetch-failed" });
});

test("a credential in an address works, and is neither shown nor stored", async () => {
  const env = cleanEnvironment({ SECRET: github.env.GH_TOKEN });
  const source = `git+http://bot:\${SECRET}@${github.host}/acme/rules.git#main:team`;
  const layer = await openPatternSource(source, { env, expand: true });
  expect(layer.source).toBe(`git+${github.url}/acme/rules.git#main:team`);
  expect(await layer.reader.list()).toHaveLength(2);
  for (const file of cacheFiles(env)) expect(readFileSync(file, "utf8")).not.toContain(env.SECRET);
  expect(readdirSync(env.TMPDIR)).toEqual([]);

  await expect(load(source, { env })).rejects.toThrow("expanded only in a flag");
  await expect(load(source, { env: cleanEnvironment(), expand: true })).rejects.toThrow("SECRET, which is not set");
});

test("GitHub's token is not fetched for another server", async () => {
  const token = () => expect.unreachable();
  const options = { env: cleanEnvironment(), serverUrl: `${github.url}0`, token };
  await expect(load(`git+${github.url}/acme/rules.git`, options)).rejects.toMatchObject({
    code: "patterns.fetch-failed",
  });
});
