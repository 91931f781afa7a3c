import { expect, test } from "vitest";
import { lines, startWithPull } from "./setup.js";

const mergeRoute = "PUT /repos/acme/shop/pulls/1/merge";

test.each([
  ["MERGE", ["Merge pull request #1 from acme/feature", "Add c", "Start the project"], 2],
  ["SQUASH", ["Spell numbers (#1)", "Add c", "Start the project"], 1],
  ["REBASE", ["Add d", "Change two lines", "Add c", "Start the project"], 1],
])("%s really merges", async (mergeMethod, subjects, parents) => {
  const { refusal, repository, pull } = await startWithPull();
  repository.commit("main", "Add c", { "c.txt": "c\n" });
  const expectedHeadOid = repository.commit("feature", "Add d", { "d.txt": "d\n" });

  expect(await refusal("mergePullRequest", { pullRequestId: pull.id, mergeMethod, expectedHeadOid })).toBeUndefined();
  expect(repository.bare.git("log", "--first-parent", "--format=%s", "main").split("\n")).toEqual(subjects);
  expect(repository.bare.files("main")).toEqual(["a.txt", "b.txt", "c.txt", "d.txt"]);
  expect([pull.state, pull.mergeCommit.oid]).toEqual(["MERGED", repository.branches.get("main")]);
  expect([pull.mergeCommit.parentOids.length, pull.commits.length]).toEqual([parents, 2]);
});

test("a moved head is 409; a draft, a forbidden method and a conflict are 405; a reader is 403", async () => {
  const { github, rest, repository, pull } = await startWithPull();
  const merge = async (body = {}, env?) => (await rest(mergeRoute, body, env)).status;
  const sha = pull.headRefOid;
  repository.commit("feature", "More");
  expect(await merge({ sha })).toBe(409);
  expect(await merge({}, github.envFor({ login: "contributor" }))).toBe(403);
  repository.mergeMethods = ["MERGE"];
  expect(await merge({ merge_method: "squash" })).toBe(405);
  pull.setDraft(true);
  expect(await merge()).toBe(405);
  pull.setDraft(false);
  repository.commit("main", "Conflict", { "a.txt": lines(40, { 10: "TEN" }) });
  expect([await merge(), pull.state]).toEqual([405, "OPEN"]);
});

test("mergeability is unknown for a while after each move of the base", async () => {
  const { read, repository, pull } = await startWithPull();
  const poll = async () => Object.values(await read(pull, "mergeable mergeStateStatus")).join();
  expect(await poll()).toBe("MERGEABLE,CLEAN");
  repository.unknownPolls = 2;
  repository.commit("main", "Conflict", { "a.txt": lines(40, { 10: "TEN" }) });
  expect([await poll(), await poll(), await poll()]).toEqual([
    "UNKNOWN,UNKNOWN",
    "UNKNOWN,UNKNOWN",
    "CONFLICTING,DIRTY",
  ]);
});

test("protection holds a merge until the checks, approvals and threads are as it asks", async () => {
  const { github, read, rest, repository, pull } = await startWithPull();
  const attempt = async () =>
    [(await read(pull, "mergeStateStatus")).mergeStateStatus, (await (await rest(mergeRoute)).json()).message].join(
      ": ",
    );
  repository.protect("main", { requiredChecks: ["test"], approvals: 1, resolvedThreads: true });
  const thread = pull.addThread({ path: "a.txt", line: 10, body: "Why?" });
  const results = repository.results("feature");

  expect(await attempt()).toMatch(/^BLOCKED: Required status check "test"/);
  results.add({ name: "test" }, { context: "test", state: "FAILURE" }, { name: "optional", conclusion: "FAILURE" });
  expect(await attempt()).toMatch(/^BLOCKED: Required status check "test"/);
  results.add({ context: "test", state: "SUCCESS" });
  pull.addReview({ event: "APPROVE", author: "reader" });
  expect(await attempt()).toMatch(/^BLOCKED: At least 1 approving/);
  pull.addReview({ event: "APPROVE", author: github.addUser("maintainer", "write").login });
  expect(await attempt()).toMatch(/^BLOCKED: All comments/);
  thread.resolve();
  expect(await attempt()).toMatch(/^UNSTABLE: Pull Request successfully merged/);
});

test("a strict branch wants the head up to date, and its rules show unless they are classic", async () => {
  const { read, rest, repository, pull } = await startWithPull();
  const rules = async () =>
    (await (await rest("GET /repos/acme/shop/rules/branches/main")).json()).map(({ type }) => type);
  repository.commit("main", "Move on");
  repository.protect("main", { requiredChecks: [], strict: true });
  expect([await read(pull, "mergeStateStatus"), (await rest(mergeRoute)).status]).toEqual([
    { mergeStateStatus: "BEHIND" },
    405,
  ]);
  expect(await rules()).toEqual(["pull_request", "required_status_checks"]);
  repository.protect("main", { requiredChecks: ["test"], classic: true });
  expect(await rules()).toEqual([]);
  expect(
    (await (await rest("GET /repos/acme/shop/branches/main")).json()).protection.required_status_checks.contexts,
  ).toEqual(["test"]);
});

test("a merge queue refuses a direct merge, merges later, and drops an entry whose head moves", async () => {
  const { github, read, refusal, rest, repository, pull } = await startWithPull({ now: () => 0 });
  const enqueue = () => refusal("enqueuePullRequest", { pullRequestId: pull.id });
  expect(await enqueue()).toMatch(/No merge queue/);
  repository.protect("main", { mergeQueue: { takes: 1000 } });
  expect((await rest(mergeRoute)).status).toBe(405);

  await enqueue();
  expect(await read(pull, "merged isInMergeQueue")).toEqual({ merged: false, isInMergeQueue: true });
  repository.commit("feature", "More");
  github.advance(1000);
  expect(await read(pull, "merged isInMergeQueue")).toEqual({ merged: false, isInMergeQueue: false });

  await enqueue();
  github.advance(1000);
  expect(await read(pull, "merged isInMergeQueue")).toEqual({ merged: true, isInMergeQueue: false });
});

test("a merged branch can be deleted once, and the default branch never", async () => {
  const { rest, repository, pull } = await startWithPull();
  const remove = async (branch) => (await rest(`DELETE /repos/acme/shop/git/refs/heads/${branch}`)).status;
  pull.merge();
  expect([await remove("feature"), await remove("feature"), await remove("main")]).toEqual([204, 422, 422]);
  expect([[...repository.branches.keys()], pull.state]).toEqual([["main"], "MERGED"]);
});

test("a merge does not overwrite a push that the server has not yet noticed", async () => {
  const { rest, local, repository } = await startWithPull();
  local.git("switch", "--quiet", "main");
  const pushed = local.commit("Race");
  local.git("push", "--quiet", repository.bare.dir, "main");
  expect([(await rest(mergeRoute)).status, repository.bare.git("rev-parse", "main")]).toEqual([405, pushed]);
});
