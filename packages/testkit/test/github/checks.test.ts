import { expect, test } from "vitest";
import { startWithPull } from "./setup.js";

const rollup = `statusCheckRollup { state contexts(first: 9) { nodes {
  ... on CheckRun { name status conclusion } ... on StatusContext { context state } } } }`;

test("checks register late, run for a while and then end", async () => {
  const { github, read, repository, pull } = await startWithPull({ now: () => 0 });
  repository.ci = () => [
    { name: "lint", after: 100 },
    { name: "test", after: 200, takes: 1000 },
    { context: "deploy", state: "ERROR", after: 200, takes: 2000 },
  ];
  repository.commit("feature", "More");
  const after = async (milliseconds) => {
    github.advance(milliseconds);
    return (await read(pull, rollup)).statusCheckRollup;
  };

  expect(await after(0)).toBeNull();
  expect(await after(100)).toMatchObject({ state: "SUCCESS", contexts: { nodes: [{ name: "lint" }] } });
  expect(await after(500)).toMatchObject({
    state: "PENDING",
    contexts: { nodes: [{}, { status: "IN_PROGRESS" }, { state: "PENDING" }] },
  });
  expect(await after(1600)).toMatchObject({
    state: "FAILURE",
    contexts: { nodes: [{}, { conclusion: "SUCCESS" }, { state: "ERROR" }] },
  });
});

test("a commit with green checks and no status has the combined status pending", async () => {
  const { rest, repository } = await startWithPull();
  repository.results("feature").add({ name: "test" }, { name: "test", workflow: "Nightly" });
  const get = async (what) => (await rest(`GET /repos/acme/shop/commits/feature/${what}`)).json();
  expect(await get("status")).toMatchObject({ state: "pending", total_count: 0 });
  expect(await get("check-runs")).toMatchObject({ total_count: 2 });
});

test("a fine-grained token cannot read check runs, but can read workflow runs", async () => {
  const { github, graphql, rest, repository, pull } = await startWithPull();
  const env = github.envFor({ kind: "fine-grained" });
  repository.results("feature").add({ name: "test", conclusion: "FAILURE" }, { awaitingApproval: "Release" });
  const get = async (path) => (await rest(`GET /repos/acme/shop/${path}`, undefined, env)).json();

  expect(
    (await graphql(`{ node(id: "${pull.id}") { ... on PullRequest { ${rollup} } } }`, {}, env)).errors,
  ).toMatchObject([{ type: "FORBIDDEN" }]);
  expect(await get("commits/feature/check-runs")).toMatchObject({ status: "403" });
  const { workflow_runs: runs } = await get(`actions/runs?head_sha=${pull.headRefOid}`);
  expect(runs).toMatchObject([
    { name: "Release", conclusion: "action_required" },
    { name: "CI", conclusion: "failure" },
  ]);
  expect(await get(`actions/runs/${runs[1].id}/jobs`)).toMatchObject({ jobs: [{ name: "test" }] });
});

test("a log is behind a short-lived redirect to another origin, when there is one", async () => {
  const { github, rest, repository } = await startWithPull({ now: () => 0 });
  const results = repository.results("feature");
  results.add(
    { name: "done", log: "one\ntwo\n" },
    { name: "running", takes: Infinity },
    { name: "old", log: null },
    { name: "app", workflow: null },
  );
  const responses = await Promise.all(
    results.checks.map(({ databaseId }) => rest(`GET /repos/acme/shop/actions/jobs/${databaseId}/logs`)),
  );

  expect(responses.map(({ status }) => status)).toEqual([200, 404, 410, 404]);
  expect(await responses[0].text()).toBe("1970-01-01T00:00:00.0000000Z one\n1970-01-01T00:00:00.0000000Z two\n");
  expect(new URL(responses[0].url).origin).not.toBe(github.url);
  github.advance(60_000);
  expect((await fetch(responses[0].url)).status).toBe(403);
  await rest(`GET ${responses[0].url}`);
  expect(github.problems.splice(0)).toEqual([expect.stringContaining("token was sent")]);
});

test("a rerun asks CI again for the failed jobs, and is refused while the run goes on", async () => {
  const { github, read, rest, repository, pull } = await startWithPull({ now: () => 0 });
  repository.ci = ({ attempt }) => [
    { name: "lint" },
    { name: "test", takes: 10, conclusion: attempt > 1 ? "SUCCESS" : "CANCELLED" },
  ];
  const [suite] = repository.results(repository.commit("feature", "More")).suites;
  const rerun = async () =>
    (await rest(`POST /repos/acme/shop/actions/runs/${suite.databaseId}/rerun-failed-jobs`)).status;

  expect(await rerun()).toBe(403);
  github.advance(10);
  expect(await rerun()).toBe(201);
  github.advance(10);
  expect(suite.runs.map(({ name, conclusion }) => `${name} ${conclusion}`)).toEqual([
    "lint SUCCESS",
    "test CANCELLED",
    "test SUCCESS",
  ]);
  const { statusCheckRollup } = await read(
    pull,
    "statusCheckRollup { state contexts(last: 1) { nodes { ... on CheckRun { databaseId } } } }",
  );
  expect(statusCheckRollup).toEqual({
    state: "SUCCESS",
    contexts: { nodes: [{ databaseId: suite.runs[2].databaseId }] },
  });
});
