import { expect, test } from "vitest";
import { start } from "./setup.js";

async function startWriting(options?) {
  const clients = await start({ now: () => 0, ...options });
  const repository = clients.github.addRepository("acme/shop");
  const write = (env?) =>
    clients.rest("POST /repos/acme/shop/issues", { title: "Title" }, env).catch(() => ({ status: "dropped" }));
  return { ...clients, repository, write };
}

test.each([
  ["502-before", 502, 2],
  ["502-after", 502, 3],
  ["drop-after", "dropped", 3],
  ["primary-limit", 403, 2],
  ["secondary-limit", 403, 2],
])("%s strikes the second write and no other", async (kind, status, written) => {
  const { github, rest, repository, write } = await startWriting();
  const fault = github.fail(kind, { on: /^POST/, nth: 2 });
  await rest("GET /user");
  expect([(await write()).status, (await write()).status, (await write()).status]).toEqual([201, status, 201]);
  expect([repository.issues.length, fault.struck]).toEqual([written, [github.requests[2]]]);
});

test("GraphQL reports the hourly limit with status 200", async () => {
  const { github, rest } = await startWriting();
  github.fail("primary-limit", { seconds: 30 });
  const response = await rest("POST /graphql", { query: "{ viewer { login } }" });
  expect([response.status, await response.json()]).toMatchObject([200, { errors: [{ type: "RATE_LIMITED" }] }]);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": "30",
  });
});

test("the 81st creation in a minute has to wait", async () => {
  const { github, write } = await startWriting();
  for (let count = 0; count < 80; count++) await write();
  github.advance(20_000);
  const refused = await write();
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([403, "40"]);
  github.advance(40_000);
  expect((await write()).status).toBe(201);
});

test("the Actions token has 1,000 points an hour", async () => {
  const { github, graphql } = await startWriting();
  const env = github.envFor({ kind: "actions" });
  const threads = "reviewThreads(first: 99) { nodes { comments(first: 1) { totalCount } } }";
  const hundredPoints = () =>
    graphql(
      `{ repository(owner: "acme", name: "shop") { pullRequests(first: 100) { nodes { ${threads} } } } }`,
      {},
      env,
    );
  for (let count = 0; count < 10; count++) expect((await hundredPoints()).errors).toBeUndefined();
  expect((await hundredPoints()).errors).toMatchObject([{ type: "RATE_LIMITED" }]);
  github.advance(3_600_000);
  expect((await hundredPoints()).errors).toBeUndefined();
});

test("a large batch times out, and a failing field leaves partial data", async () => {
  const { github, graphql, repository } = await startWriting();
  for (const title of ["One", "Two"]) repository.addIssue({ title });
  const list = (size) =>
    graphql(`{ repository(owner: "acme", name: "shop") { issues(first: ${size}) { nodes { title } } } }`);
  github.fail("timeout", { on: ({ nodes }) => nodes > 50, times: Infinity });
  for (const size of [100, 51, 50]) await list(size);
  expect(github.requests.map(({ status }) => status)).toEqual([504, 504, 200]);

  github.heal();
  github.fail("partial", { field: "title" });
  expect(await list(100)).toMatchObject({
    data: { repository: { issues: { nodes: [null, { title: "Two" }] } } },
    errors: [{ type: "RESOURCE_LIMITS_EXCEEDED" }],
  });
});

test("a hook runs between the write and its answer, and can keep the write from happening", async () => {
  const { github, repository, write } = await startWriting();
  const events = [];
  const off = github.around(async (request, proceed) => {
    events.push(`${request.operation} with ${repository.issues.length}`);
    await proceed();
    await new Promise((resolve) => setTimeout(resolve, 20));
    events.push(`then ${repository.issues.length}`);
  });
  events.push((await write()).status);
  expect(events).toEqual(["POST /repos/{owner}/{repo}/issues with 0", "then 1", 201]);

  off();
  github.around(() => {});
  expect([(await write()).status, repository.issues.length]).toEqual(["dropped", 1]);
});
