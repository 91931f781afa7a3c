import { startGitHub } from "@planwerk/testkit/github";
import fc from "fast-check";
import { expect, test } from "vitest";
import { start, startWithPull } from "./setup.js";

const inShop = (fields) => `{ repository(owner: "acme", name: "shop") { ${fields} } }`;

test.each([
  ["issues { nodes { id } }", "MISSING_PAGINATION_BOUNDARIES"],
  ["issues(first: 101) { nodes { id } }", "EXCESSIVE_PAGINATION"],
  ["issues(first: 1, last: 1) { nodes { id } }", "INVALID_PAGINATION"],
  ['issues(first: 1, after: "nonsense") { nodes { id } }', "INVALID_CURSOR_ARGUMENTS"],
  [
    "pullRequests(first: 100) { nodes { reviewThreads(first: 100) { nodes { comments(first: 100) { nodes { id } } } } } }",
    "MAX_NODE_LIMIT_EXCEEDED",
  ],
  ["issue(number: 7) { id }", "NOT_FOUND"],
  ["pullRequest(number: 1) { id }", "NOT_FOUND"],
])("%s is refused with %s", async (fields, type) => {
  const { github, graphql } = await start();
  github.addRepository("acme/shop").addIssue();
  expect((await graphql(inShop(fields))).errors).toMatchObject([{ type }]);
});

test("nodes and points are counted through fragments, as GitHub's formula has it", async () => {
  const { github, graphql } = await start();
  github.addRepository("acme/shop");
  const { data } = await graphql(`
    { rateLimit { cost nodeCount remaining }
      repository(owner: "acme", name: "shop") { pullRequests(first: 50) { nodes { ...Threads } } } }
    fragment Threads on PullRequest { reviewThreads(first: 100) { nodes { comments(first: 10) { nodes { id } } } } }`);
  expect(data.rateLimit).toEqual({ cost: 51, nodeCount: 55_050, remaining: 4949 });
});

test("what the server does not implement fails the request and then close()", async () => {
  const github = await startGitHub();
  github.addRepository("acme/shop").addIssue();
  const send = async (path, query?) => {
    const body = query && JSON.stringify({ query: inShop(query) });
    const headers = { authorization: `token ${github.env.GH_TOKEN}` };
    return (await fetch(github.url + path, { method: query ? "POST" : "GET", headers, body })).status;
  };
  const statuses = [
    await send("/graphql", "stargazerCount"),
    await send("/graphql", "issue(number: 1) { timelineItems(first: 1, skip: 1) { totalCount } }"),
    await send("/graphql", "issue(number: 1) { databaseId }"),
    await send("/repos/acme/shop/stargazers"),
    await send("/repos/acme/shop/issues?order=asc"),
    await send("/repos/acme/shop/issues?milestone=1"),
  ];
  expect(statuses).toEqual(Array(6).fill(418));
  await expect(github.close()).rejects.toThrow(
    /Repository\.stargazerCount.*"skip".*fullDatabaseId.*stargazers.*no query parameter "order".*"milestone"/s,
  );
});

test("an Enterprise Server has its own paths and lacks sub-issues", async () => {
  const { github, graphql, rest } = await start({ enterprise: true });
  github.addRepository("acme/shop").addIssue({ title: "One" });
  expect(github.env.GITHUB_GRAPHQL_URL).toBe(`${github.url}/api/graphql`);
  expect((await graphql(inShop("issue(number: 1) { title }"))).data.repository.issue.title).toBe("One");
  expect(await graphql(inShop("issue(number: 1) { title parent { id } }"))).toMatchObject({
    errors: [{ message: "Field 'parent' doesn't exist on type 'Issue'" }],
  });
  const response = await rest("GET /user");
  expect([response.url, response.status]).toEqual([`${github.url}/api/v3/user`, 200]);
  expect(response.headers.has("x-ratelimit-limit")).toBe(false);
});

test("a bot loses its suffix as an author, and a deleted account is null", async () => {
  const { github, graphql, read, rest } = await start();
  const issue = github.addRepository("acme/shop").addIssue({
    author: null,
    comments: [{ body: "Hello", author: "github-actions[bot]" }],
  });
  const actions = github.envFor({ kind: "actions" });
  expect(
    await read(
      issue,
      "author { login } comments(first: 1) { nodes { viewerDidAuthor author { __typename login } } }",
      actions,
    ),
  ).toEqual({
    author: null,
    comments: { nodes: [{ viewerDidAuthor: true, author: { __typename: "Bot", login: "github-actions" } }] },
  });
  expect((await graphql("{ viewer { login } }", {}, actions)).data.viewer.login).toBe("github-actions[bot]");
  expect((await rest("GET /user", undefined, actions)).status).toBe(403);
  expect(await (await rest("GET /repos/acme/shop/issues")).json()).toMatchObject([{ user: { login: "ghost" } }]);
});

test("paging by update time lists each issue since a time once, in order, whatever the page size", async () => {
  const { github, graphql } = await start({ rateLimits: false });
  const at = (second) => new Date(Date.UTC(2024, 0, 1, 0, 0, second)).toISOString();
  const seconds = fc.sample(fc.nat(9), { numRuns: 25, seed: 1 });
  const repository = github.addRepository("acme/shop");
  for (const second of seconds) repository.addIssue({ createdAt: at(0), updatedAt: at(second) });

  const property = fc.asyncProperty(fc.integer({ min: 1, max: 30 }), fc.nat(10), async (size, since) => {
    const numbers = [];
    for (let after = null, more = true; more; ) {
      const list = `issues(first: ${size}, after: $after, filterBy: { since: "${at(since)}" }, orderBy: { field: UPDATED_AT, direction: ASC })`;
      const query = `query($after: String) ${inShop(`${list} { nodes { number } pageInfo { endCursor hasNextPage } }`)}`;
      const { nodes, pageInfo } = (await graphql(query, { after })).data.repository.issues;
      numbers.push(...nodes.map(({ number }) => number));
      [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
    }
    const expected = [...seconds.entries()].filter(([, second]) => second >= since).sort((a, b) => a[1] - b[1]);
    expect(numbers).toEqual(expected.map(([index]) => index + 1));
  });
  await fc.assert(property, { numRuns: 15, seed: 1 });
});

test("a cursor keeps its place when an issue before it is updated", async () => {
  const { github, graphql } = await start();
  const repository = github.addRepository("acme/shop");
  const [first] = [1, 2, 3].map((day) => repository.addIssue({ createdAt: `2024-01-0${day}` }));
  const list = async (paging) => {
    const fields = `issues(${paging}, orderBy: { field: UPDATED_AT, direction: ASC }) { edges { cursor node { number } } }`;
    return (await graphql(inShop(fields))).data.repository.issues.edges;
  };
  const [{ cursor }] = await list("first: 1");
  first.addComment({ body: "Bump" });
  expect((await list(`first: 9, after: "${cursor}"`)).map(({ node }) => node.number)).toEqual([2, 3, 1]);
  expect((await list("last: 2")).map(({ node }) => node.number)).toEqual([3, 1]);
});

test("the history names each commit's pull request, and an issue's timeline its closer", async () => {
  const { graphql, read, repository, pull } = await startWithPull();
  const [byPull, byCommit] = [repository.addIssue(), repository.addIssue()];
  pull.edit({ body: `Fixes #${byPull.number}` });
  pull.merge({ method: "SQUASH" });
  const sha = repository.commit("main", `Tidy up\n\nCloses #${byCommit.number}`);

  const history =
    "history(first: 5) { totalCount nodes { messageHeadline associatedPullRequests(first: 5) { totalCount } } }";
  const { data } = await graphql(inShop(`defaultBranchRef { target { ... on Commit { ${history} } } }`));
  expect(data.repository.defaultBranchRef.target.history.nodes).toEqual([
    { messageHeadline: "Tidy up", associatedPullRequests: { totalCount: 0 } },
    { messageHeadline: "Change two lines (#1)", associatedPullRequests: { totalCount: 1 } },
    { messageHeadline: "Start the project", associatedPullRequests: { totalCount: 0 } },
  ]);
  const closer = `timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {
    nodes { ... on ClosedEvent { closer { ... on Commit { oid } ... on PullRequest { number } } } } }`;
  expect((await read(byPull, closer)).timelineItems.nodes).toEqual([{ closer: { number: 1 } }]);
  expect((await read(byCommit, closer)).timelineItems.nodes).toEqual([{ closer: { oid: sha } }]);
});
