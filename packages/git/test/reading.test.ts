import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import {
  attributesAt,
  changedPaths,
  commitsBetween,
  defaultBranch,
  diffBetween,
  mergeBase,
  openRepository,
  resolveCommit,
  snapshot,
  temporaryCheckout,
  treeAt,
} from "@planwerk/git";
import { cleanEnvironment, cloneRepository, createRepository, temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { expect, onTestFinished, test } from "vitest";

const open = (repo, env = {}) => openRepository(repo.dir, { env: { ...repo.env, ...env } });
const lines = (count) => Array.from({ length: count }, (_, line) => `line ${line}\n`).join("");

test("a snapshot holds edits and untracked files, and leaves the repository as it was", async () => {
  const repo = createRepository({ "a.txt": "one\n", "gone.txt": "x\n", ".gitignore": "ignored\n" });
  repo.write({ "a.txt": "two\n", "gone.txt": null, 'größe "a b".ts': "new\n", ignored: "no\n" });
  repo.git("init", "--quiet", "nested");
  const state = () => [
    readdirSync(join(repo.dir, ".git"), { recursive: true }),
    readFileSync(`${repo.dir}/.git/index`),
  ];
  const before = state();

  const { tree, repository, dispose } = await snapshot(await open(repo));
  expect((await changedPaths(repository, "HEAD", tree)).map(({ status, path }) => `${status} ${path}`)).toEqual([
    "modified a.txt",
    "deleted gone.txt",
    'added größe "a b".ts',
  ]);
  expect(await treeAt(repository, tree).read("a.txt")).toBe("two\n");
  await dispose();
  expect(state()).toEqual(before);
  expect(readdirSync(repo.env.TMPDIR)).toEqual([]);
});

test("a staged snapshot holds the index alone", async () => {
  const repo = createRepository({ "a.txt": "one\n" });
  repo.write({ "a.txt": "staged\n" });
  repo.git("add", ".");
  repo.write({ "a.txt": "unstaged\n" });
  const { tree, repository } = await snapshot(await open(repo), { staged: true });
  expect(await treeAt(repository, tree).read("a.txt")).toBe("staged\n");
});

test("neither config nor the change's own attributes alter a diff", async () => {
  const repo = createRepository({ "größe.ts": `a\n\n${lines(12)}`, "old.ts": lines(30) });
  repo.commit("Edit", { "größe.ts": `b\n\n${lines(13)}`, "old.ts": null, "new.ts": lines(31) });
  const plain = await diffBetween(await open(repo), "HEAD~", "HEAD");
  expect(plain).toContain("rename from old.ts");

  const settings = ["diff.noprefix=true", "diff.context=9", "color.ui=always", "diff.external=false"];
  settings.push("diff.renames=false", "core.quotePath=false", "diff.suppressBlankEmpty=true", "core.abbrev=20");
  for (const setting of settings) repo.git("config", ...setting.split("="));
  repo.write({ ".gitattributes": "*.ts binary\n" });
  repo.git("add", ".gitattributes");
  expect(await diffBetween(await open(repo, { GIT_DIFF_OPTS: "-u0" }), "HEAD~", "HEAD")).toBe(plain);
});

test("a tree reader reads regular files only", async () => {
  const repo = createRepository();
  symlinkSync("/etc/hostname", join(repo.dir, "link"));
  repo.commit("Start", { "dir/a.txt": "\uFEFFä\n", empty: "" });
  const { read } = treeAt(await open(repo), "HEAD");
  const paths = ["dir/a.txt", "empty", "link", "../x", "dir", "missing"];
  expect(await Promise.all(paths.map(read))).toEqual(["ä\n", "", undefined, undefined, undefined, undefined]);
});

test("attributes come from the named commit", async () => {
  const repo = createRepository({ ".gitattributes": "gen/** linguist-generated\ngen/own.ts -linguist-generated\n" });
  repo.commit("Hide everything", { ".gitattributes": "* linguist-generated\n" });
  const paths = ["gen/a.ts", "gen/own.ts", "src/b.ts"];
  const found = await attributesAt(await open(repo), "HEAD~", paths, ["linguist-generated"]);
  expect(paths.map((path) => found.get(path)?.get("linguist-generated"))).toEqual([true, false, undefined]);
});

test("a shallow clone is deepened until its merge base is there, and no ref moves", async () => {
  const origin = createRepository({ "a.txt": "one\n" });
  const fork = origin.commit("Fork here");
  origin.git("checkout", "--quiet", "-b", "topic");
  for (let count = 0; count < 70; count++) origin.git("commit", "--allow-empty", "--message", `Step ${count}`);
  origin.git("checkout", "--quiet", "main");
  origin.commit("Move on");
  const clone = cloneRepository(`file://${origin.dir}`, "--depth=1", "--no-single-branch", "--branch=topic");
  clone.commit("Local only");
  origin.commit("Move further");
  const refs = clone.git("for-each-ref");

  const repository = await open(clone);
  expect(await mergeBase(repository, "origin/main", "HEAD")).toBe(fork);
  expect(await commitsBetween(repository, fork, "HEAD")).toHaveLength(71);
  expect(clone.git("for-each-ref")).toBe(refs);
});

test("the default branch is the remote's where there is one", async () => {
  const origin = createRepository({ "a.txt": "one\n" });
  origin.git("branch", "--move", "stable");
  expect(await defaultBranch(await open(origin))).toEqual({ name: "stable", ref: "stable" });
  expect(await defaultBranch(await open(cloneRepository(origin.dir)))).toEqual({
    name: "stable",
    ref: "origin/stable",
  });
});

test("a temporary checkout runs none of the fetched hooks, and goes when disposed", async () => {
  const origin = createRepository();
  const mark = join(temporaryDirectory(), "ran");
  origin.write({ "hooks/post-checkout": `#!/bin/sh\ntouch ${mark}\n` });
  origin.git("add", "--chmod=+x", ".");
  origin.git("commit", "--message", "Add a hook");
  const env = cleanEnvironment();
  writeFiles(env.HOME, { ".gitconfig": "[core]\nhooksPath = hooks\n" });

  const { repository, dispose } = await temporaryCheckout({ url: origin.dir }, { env });
  expect(existsSync(join(repository.root, "hooks/post-checkout"))).toBe(true);
  expect(existsSync(mark)).toBe(false);
  await dispose();
  await expect(temporaryCheckout({ url: `${origin.dir}-missing` }, { env })).rejects.toMatchObject({
    code: "git.fetch-failed",
  });
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test("wrong input is a usage error that names its cause", async () => {
  const env = cleanEnvironment();
  const usage = (code) => ({ code, kind: "usage" });
  await expect(openRepository(temporaryDirectory(), { env })).rejects.toMatchObject(usage("git.not-a-repository"));
  const repository = await open(createRepository());
  await expect(resolveCommit(repository, "HEAD")).rejects.toMatchObject(usage("git.no-commits"));
  await expect(resolveCommit(repository, "--all")).rejects.toMatchObject(usage("git.unknown-ref"));
});

test("a tag cannot stand in for the default branch", async () => {
  const repo = createRepository({ "a.txt": "one\n" });
  const tip = repo.git("rev-parse", "HEAD");
  repo.git("checkout", "--quiet", "-b", "topic");
  repo.git("tag", "main", repo.commit("Work"));
  const repository = await open(repo);
  expect(await resolveCommit(repository, (await defaultBranch(repository)).ref)).toBe(tip);
});

test("a sparse partial clone is recorded and listed without its remote", async () => {
  const origin = createRepository({ "in/a.txt": "one\n", "out/b.txt": "two\n" });
  origin.git("config", "uploadpack.allowFilter", "true");
  const clone = cloneRepository(`file://${origin.dir}`, "--filter=blob:none", "--sparse");
  clone.git("sparse-checkout", "set", "in");
  clone.git("remote", "set-url", "origin", `${origin.dir}-gone`);
  clone.write({ "out/new.txt": "three\n" });

  const { tree, repository } = await snapshot(await open(clone));
  expect((await treeAt(repository, tree).list()).map(({ path, size, absent }) => [path, size, absent])).toEqual([
    ["in/a.txt", 4, undefined],
    ["out/b.txt", 0, true],
    ["out/new.txt", 6, undefined],
  ]);
  expect((await treeAt(repository, "HEAD").list()).map(({ size }) => size)).toEqual([4, 0]);
});

test("a fetch from a server that never answers can be cancelled", async () => {
  const cancellation = new AbortController();
  const server = createServer(() => cancellation.abort()).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const env = cleanEnvironment();
  const url = `http://127.0.0.1:${server.address().port}/shop.git`;
  await expect(temporaryCheckout({ url }, { env, signal: cancellation.signal })).rejects.toMatchObject({
    kind: "cancelled",
  });
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});
