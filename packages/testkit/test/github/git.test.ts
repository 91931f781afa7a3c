import { expect, test } from "vitest";
import { startWithPull } from "./setup.js";

test("a private repository is served over HTTP only to a token that may see it", async () => {
  const { github, git, repository, pull } = await startWithPull();
  github.addUser("stranger", "none");
  const list = (token?) => git(["ls-remote", repository.cloneUrl], { token });

  expect((await list()).stdout).toContain(`${pull.headRefOid}\trefs/pull/1/head`);
  expect((await git(["clone", repository.url, "."])).exitCode).toBe(0);
  expect((await list("")).stderr).toContain("could not read Username");
  expect((await list("wrong")).exitCode).toBe(128);
  expect((await list(github.envFor({ login: "stranger" }).GH_TOKEN)).stderr).toContain("Repository not found");
  repository.isPrivate = false;
  expect((await list("")).exitCode).toBe(0);
});

test("a push moves the pull request and starts CI, and a deleted branch closes it", async () => {
  const { git, read, local, repository, pull } = await startWithPull();
  repository.ci = ({ read }) => [{ name: "test", conclusion: read("c.txt") ? "FAILURE" : "SUCCESS" }];
  const sha = local.commit("Add c", { "c.txt": "c\n" });

  await git(["push", "origin", "feature"], { cwd: local.dir });
  expect(await read(pull, "headRefOid changedFiles statusCheckRollup { state }")).toEqual({
    headRefOid: sha,
    changedFiles: 2,
    statusCheckRollup: { state: "FAILURE" },
  });
  expect(repository.bare.git("rev-parse", "refs/pull/1/head")).toBe(sha);

  await git(["push", "origin", ":feature"], { cwd: local.dir });
  expect(pull.state).toBe("CLOSED");
});

test("pushes are refused to pull refs, protected branches, read-only tokens and the Actions token's workflows", async () => {
  const { github, git, local, repository } = await startWithPull();
  const push = (ref, seed = {}) =>
    git(["push", "origin", `HEAD:${ref}`], { cwd: local.dir, token: github.envFor(seed).GH_TOKEN });
  const before = repository.branches;
  repository.protect("main");
  local.commit("Add a workflow", { ".github/workflows/ci.yml": "on: push\n" });

  expect((await push("refs/pull/1/head")).stderr).toContain("hidden ref");
  expect((await push("main")).stderr).toContain("GH006");
  expect((await push("feature", { readOnly: true })).stderr).toContain("403");
  expect((await push("feature", { kind: "actions" })).stderr).toContain("`workflows` permission");
  expect(repository.branches).toEqual(before);
  expect((await push("feature")).exitCode).toBe(0);
});

test("a push with the Actions token starts no CI", async () => {
  const { github, git, local, repository, pull } = await startWithPull();
  repository.ci = () => [{ name: "test" }];
  const sha = local.commit("More");
  await git(["push", "origin", "feature"], { cwd: local.dir, token: github.envFor({ kind: "actions" }).GH_TOKEN });
  expect(pull.headRefOid).toBe(sha);
  expect(repository.results(sha).checks).toEqual([]);
});

test("a maintainer may push only the offered branch of a fork", async () => {
  const { git, read, repository } = await startWithPull();
  const fork = repository.fork("outsider");
  const sha = fork.commit("idea", "Add an idea", { "idea.txt": "idea\n" });
  const pull = repository.openPull({ head: "idea", from: fork });
  expect(await read(pull, "isCrossRepository headRefOid author { login }")).toEqual({
    isCrossRepository: true,
    headRefOid: sha,
    author: { login: "outsider" },
  });

  const local = fork.clone();
  local.git("switch", "--quiet", "idea");
  const push = async (ref) => (await git(["push", "origin", `HEAD:${ref}`], { cwd: local.dir })).exitCode;
  const next = local.commit("Polish");
  expect([await push("main"), await push("idea")]).toEqual([1, 0]);
  expect(repository.bare.git("rev-parse", "refs/pull/2/head")).toBe(next);

  pull.maintainerCanModify = false;
  local.commit("Polish more");
  expect(await push("idea")).toBe(128);
});

test("a wiki exists only after its first page, and a push cannot make it", async () => {
  const { git, local, repository } = await startWithPull();
  const url = `${repository.url}.wiki.git`;
  expect((await git(["push", url, "HEAD:master"], { cwd: local.dir })).stderr).toContain("Repository not found");

  const wiki = repository.addWiki({ "Home.md": "Welcome\n" });
  expect((await git(["ls-remote", "--symref", url])).stdout).toContain("ref: refs/heads/master\tHEAD");
  await git(["push", "--force", url, "HEAD:master"], { cwd: local.dir });
  expect(wiki.files("master")).toEqual(["a.txt", "b.txt"]);
});

test("a deleted fork leaves its pull request with a head and no head repository", async () => {
  const { git, read, repository } = await startWithPull();
  const fork = repository.fork("outsider");
  const sha = fork.commit("idea", "Add an idea");
  const pull = repository.openPull({ head: "idea", from: fork });
  fork.delete();
  expect(await read(pull, "headRepository { name } headRef { name }")).toEqual({ headRepository: null, headRef: null });
  expect((await git(["ls-remote", fork.cloneUrl])).stderr).toContain("Repository not found");
  expect((await git(["ls-remote", repository.cloneUrl, "refs/pull/2/head"])).stdout).toContain(sha);
});
