import { expect, test } from "vitest";
import { start, startWithPull } from "./setup.js";

async function startWithIssue(options?) {
  const clients = await start(options);
  const repository = clients.github.addRepository("acme/shop");
  return { ...clients, repository, issue: repository.addIssue({ body: "Before" }) };
}

test("a comment is limited in bytes, a description in code points and a title in characters", async () => {
  const { refusal, repository, issue } = await startWithIssue();
  const comment = (body) => refusal("addComment", { subjectId: issue.id, body });
  const create = (input) => refusal("createIssue", { repositoryId: repository.id, title: "Title", ...input });

  expect(await comment("😀".repeat(65_536))).toBeUndefined();
  expect(await comment(`${"😀".repeat(65_536)}a`)).toMatch(/too long/);
  expect(await comment(" \n")).toMatch(/blank/);
  expect(await create({ body: "😀".repeat(65_536), title: "t".repeat(256) })).toBeUndefined();
  expect(await create({ body: "a".repeat(65_537) })).toMatch(/too long/);
  expect(await create({ title: "t".repeat(257) })).toMatch(/too long/);
  expect([issue.comments.length, repository.issues.length]).toEqual([1, 2]);
});

test("an update past the storage limit succeeds and keeps the old body", async () => {
  const { refusal, issue } = await startWithIssue();
  expect(await refusal("updateIssue", { id: issue.id, body: "a".repeat(262_145) })).toBeUndefined();
  expect(issue.body).toBe("Before");
});

test("editing a comment moves the issue's update time, and deleting it does not", async () => {
  const { github, refusal, issue } = await startWithIssue({ now: () => 0 });
  const { id } = issue.addComment({ body: "First" });
  github.advance(1000);
  await refusal("updateIssueComment", { id, body: "Second" });
  github.advance(1000);
  await refusal("deleteIssueComment", { id });
  expect([issue.updatedAt, issue.comments]).toEqual(["1970-01-01T00:00:01Z", []]);
  expect(await refusal("updateIssueComment", { id, body: "Third" })).toMatch(/Could not resolve/);
});

test("a reader may comment and edit their own words, and nothing more", async () => {
  const { github, refusal, rest, repository, issue } = await startWithIssue();
  const reader = github.envFor({ login: "reader" });
  const theirs = issue.addComment({ body: "Theirs" });
  expect(await refusal("addComment", { subjectId: issue.id, body: "Mine" }, reader)).toBeUndefined();
  expect(await refusal("updateIssueComment", { id: issue.comments[1].id, body: "Still mine" }, reader)).toBeUndefined();
  expect(await refusal("updateIssueComment", { id: theirs.id, body: "Taken" }, reader)).toMatch(/permissions/);
  expect(await refusal("closeIssue", { issueId: issue.id }, reader)).toMatch(/permissions/);
  await rest("POST /repos/acme/shop/issues", { title: "Labelled", labels: ["bug"] }, reader);
  expect(repository.issues[1].labels).toEqual([]);
});

test("a read-only token is told which permission it lacks, and an Actions token sees one repository", async () => {
  const { github, graphql, refusal, rest, repository, issue } = await startWithIssue();
  const env = github.envFor({ kind: "actions", readOnly: true, repository });
  const other = github.addRepository("acme/other").addIssue();
  expect(await refusal("addComment", { subjectId: issue.id, body: "Hi" }, env)).toBe(
    "Resource not accessible by integration",
  );
  const response = await rest("POST /repos/acme/shop/issues", { title: "Hi" }, env);
  expect([response.status, response.headers.get("x-accepted-github-permissions")]).toEqual([403, "issues=write"]);
  expect((await rest("GET /repos/acme/other/issues", undefined, env)).status).toBe(404);
  expect(await graphql(`{ nodes(ids: ["${issue.id}", "${other.id}"]) { id } }`, {}, env)).toMatchObject({
    data: { nodes: [{ id: issue.id }, null] },
    errors: [{ type: "NOT_FOUND" }],
  });
  expect((await rest("GET /user", undefined, { ...env, GH_TOKEN: "wrong" })).status).toBe(401);
});

test("maintain reads as write and triage as read", async () => {
  const { github, rest, repository } = await startWithIssue();
  github.addUser("maintainer", "maintain");
  repository.grant("triager", "triage");
  const ask = async (login) => (await rest(`GET /repos/acme/shop/collaborators/${login}/permission`)).json();
  expect(await ask("maintainer")).toMatchObject({ permission: "write", role_name: "maintain" });
  expect(await ask("triager")).toMatchObject({ permission: "read", role_name: "triage" });
  expect(await ask("nobody")).toMatchObject({ status: "404" });
});

test("sub-issues cross repositories of one owner, within GitHub's limits", async () => {
  const { github, read, refusal, repository, issue } = await startWithIssue();
  const adopt = (parent, child) => refusal("addSubIssue", { issueId: parent.id, subIssueId: child.id });
  const child = github.addRepository("acme/api").addIssue();

  expect(await adopt(issue, child)).toBeUndefined();
  expect(await read(child, "parent { repository { name } }")).toEqual({ parent: { repository: { name: "shop" } } });
  expect(await adopt(issue, child)).toMatch(/duplicate/);
  expect(await adopt(child, issue)).toMatch(/circular/);
  expect(await adopt(repository.addIssue(), child)).toMatch(/one parent/);
  expect(await adopt(issue, github.addRepository("other/api").addIssue())).toMatch(/same owner/);

  let deepest = child;
  for (let level = 3; level <= 8; level++) deepest = repository.addIssue({ parent: deepest });
  expect(await adopt(deepest, repository.addIssue())).toMatch(/8 levels/);
  while (issue.subIssues.length < 100) repository.addIssue({ parent: issue });
  expect(await adopt(issue, repository.addIssue())).toMatch(/100/);
});

test("a dependency shows from both ends, and is refused twice, reversed or past fifty", async () => {
  const { github, read, refusal, repository, issue } = await startWithIssue();
  const block = (blocked, blocker) => refusal("addBlockedBy", { issueId: blocked.id, blockingIssueId: blocker.id });
  const blocker = github.addRepository("other/api").addIssue();

  expect(await block(issue, blocker)).toBeUndefined();
  expect(await read(blocker, "blocking(first: 5) { nodes { url } }")).toEqual({
    blocking: { nodes: [{ url: issue.url }] },
  });
  expect(await block(issue, blocker)).toMatch(/already/);
  expect(await block(blocker, issue)).toMatch(/cycle/);
  while (issue.blockedBy.length < 50) issue.addBlockedBy(repository.addIssue());
  expect(await block(issue, repository.addIssue())).toMatch(/50/);
});

test("closing keywords act outside code, across repositories, and only into the default branch", async () => {
  const { github, read, repository, pull } = await startWithPull();
  const [closed, quoted, mentioned] = [1, 2, 3].map(() => repository.addIssue());
  const elsewhere = github.addRepository("acme/api").addIssue();
  pull.edit({
    body: `FIXES: #${closed.number}, \`fixes #${quoted.number}\`, see #${mentioned.number}, resolves ${elsewhere.url}`,
  });
  repository.commit("release", "Start a release");
  repository.openPull({ head: "feature", base: "release", body: `Closes #${mentioned.number}` }).merge();
  pull.merge();

  expect([closed, quoted, mentioned, elsewhere].map(({ state }) => state)).toEqual([
    "CLOSED",
    "OPEN",
    "OPEN",
    "CLOSED",
  ]);
  expect(
    await read(elsewhere, "closedByPullRequestsReferences(first: 5, includeClosedPrs: true) { nodes { url } }"),
  ).toEqual({
    closedByPullRequestsReferences: { nodes: [{ url: pull.url }] },
  });
});

test("the REST list holds pull requests too, follows Link and stops at deep pages", async () => {
  const { rest, repository } = await startWithPull();
  for (let count = 0; count < 100; count++) repository.addIssue();
  const first = await rest("GET /repos/acme/shop/issues?per_page=500");
  expect(await first.json()).toHaveLength(100);
  const second = await rest(`GET ${/<(.*)>/.exec(first.headers.get("link"))[1]}`);
  expect(await second.json()).toMatchObject([{ number: 1, pull_request: {} }]);
  expect(second.headers.has("link")).toBe(false);
  expect((await rest("GET /repos/acme/shop/issues?per_page=100&page=100")).status).toBe(422);
  expect((await rest("GET /repos/acme/shop/issues?state=merged")).status).toBe(422);
  expect((await rest("POST /repos/acme/shop/issues", { body: "No title" })).status).toBe(422);
});
