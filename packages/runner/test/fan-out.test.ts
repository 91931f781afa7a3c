import { sumUsage } from "@planwerk/runner";
import { bash, costing, delayed, hang, reply, sequence, usageLimit } from "@planwerk/testkit/api";
import { expect, test, vi } from "vitest";
import { clean, failureOf, oneFinding, setUp } from "./support.js";

const siblings = (request, count, overrides = {}) =>
  Array.from({ length: count }, (_, index) =>
    request({
      name: `finder-${index}`,
      prompt: { system: "Rubric. ".repeat(6000), shared: "Diff. ".repeat(1000), task: `${index} is your task.` },
      ...overrides,
    }),
  );
const codes = (outcomes) => outcomes.map((outcome) => outcome.error?.code ?? outcome.status);

test("siblings start once the first response has begun, and read everything but their task from the cache", async () => {
  const script = ({ text }) =>
    delayed(text.endsWith("0 is your task.") ? 500 : 0, reply({ ...clean, summary: text.slice(-15) }));
  const { runner, request, events } = await setUp(script);
  const outcomes = await runner.runAll(siblings(request, 4));

  expect(outcomes.map((outcome) => outcome.reply.summary[0])).toEqual(["0", "1", "2", "3"]);
  expect(events.slice(0, 2)).toMatchObject([
    { pass: "finder-0", type: "session-started" },
    { pass: "finder-0", type: "response-started" },
  ]);
  const [first, ...rest] = runner.usage().passes;
  for (const pass of rest) {
    expect(pass.cache_read_input_tokens).toBeGreaterThan(0.97 * first.cache_creation_input_tokens);
    expect(pass.cache_creation_input_tokens).toBeLessThan(400);
  }
});

test("each shared block is written to the cache once", async () => {
  const { runner, request } = await setUp(() => delayed(200, reply(clean)));
  const groups = ["A", "B", "B", "A"].map((group, index) =>
    request({ name: `${index}`, prompt: { shared: `${group} `.repeat(10_000), task: `Task ${index}` } }),
  );
  const outcomes = await runner.runAll(groups);
  expect(outcomes.map(({ usage }) => usage.cache_creation_input_tokens > 5000)).toEqual([true, true, false, false]);
  expect(outcomes[1].usage.cache_read_input_tokens).toBeGreaterThan(2000);
});

test("when seven of eight hit the usage limit, the first among them, the eighth's reply is kept", async () => {
  const { runner, request } = await setUp(({ text }) =>
    text.endsWith("7 is your task.") ? reply(oneFinding) : usageLimit(),
  );
  const outcomes = await runner.runAll(siblings(request, 8));
  expect(codes(outcomes)).toEqual([...Array(7).fill("runner.rate-limit"), "done"]);
  expect(outcomes[7].reply).toEqual(oneFinding);
});

test("no more sessions run at once than allowed", async () => {
  const { runner, request, events } = await setUp(sequence(bash("ls"), delayed(300, reply(clean))), { concurrency: 2 });
  await runner.runAll(siblings(request, 4));
  let running = 0;
  const counts = events.map(({ type }) => (running += { "session-started": 1, "session-ended": -1 }[type] ?? 0));
  expect(Math.max(...counts)).toBe(2);
});

test("a refused cache mark is dropped, once and for all sessions", async () => {
  const { runner, request, api } = await setUp(() => reply(clean), { api: { maxBreakpoints: 3 } });
  expect(codes(await runner.runAll(siblings(request, 3)))).toEqual(["done", "done", "done"]);
  expect(api.sessions().map(({ breakpoints }) => breakpoints)).toEqual([3, 3, 3]);
  const refused = api.requests.filter(({ breakpoints }) => breakpoints > 3);
  expect(new Set(refused.map(({ sessionId }) => sessionId))).toEqual(new Set([api.sessions()[0].sessionId]));
});

test("cancelling ends running and waiting sessions alike", async () => {
  const controller = new AbortController();
  const { runner, request, api } = await setUp(sequence(bash("ls"), hang()), { concurrency: 2 });
  const outcomes = runner.runAll(siblings(request, 14, { signal: controller.signal }));
  await vi.waitUntil(() => api.requests.length === 4, 60_000);
  controller.abort();
  expect(new Set(codes(await outcomes))).toEqual(new Set(["runner.cancelled"]));
  expect(api.sessions()).toHaveLength(2);
});

test("the answer that crosses the budget is kept, and no session starts past it", async () => {
  const { runner, request, api } = await setUp(() => costing(0.6, reply(clean)), { maxCostUsd: 1, concurrency: 1 });
  expect(codes(await runner.runAll(siblings(request, 3)))).toEqual(["done", "done", "runner.budget"]);
  expect(api.requests).toHaveLength(2);
  expect(runner.usage().est_cost_usd).toBe(1.2);
});

test("a lone session stops at the budget", async () => {
  const { run } = await setUp(() => costing(1, bash("ls")), { maxCostUsd: 2.5 });
  expect(await failureOf(run())).toMatchObject({ code: "runner.budget", usage: { est_cost_usd: 3 } });
});

test("running sessions draw on one budget, and overshoot by at most a response each", async () => {
  const { runner, request } = await setUp(() => delayed(700, costing(1, bash("ls"))), { maxCostUsd: 6 });
  expect(new Set(codes(await runner.runAll(siblings(request, 3))))).toEqual(new Set(["runner.budget"]));
  expect(runner.usage().est_cost_usd).toBeGreaterThanOrEqual(6);
  expect(runner.usage().est_cost_usd).toBeLessThanOrEqual(6 + 3);
});

test("a session may use what its siblings leave", async () => {
  const costly = sequence(costing(2, bash("ls")), costing(2, bash("ls")), costing(0.5, reply(clean)));
  const script = (request) => (request.text.endsWith("0 is your task.") ? costly(request) : costing(0.1, reply(clean)));
  const { runner, request } = await setUp(script, { maxCostUsd: 5 });
  expect(codes(await runner.runAll(siblings(request, 3)))).toEqual(["done", "done", "done"]);
  expect(runner.usage().est_cost_usd).toBe(4.7);
});

test("usage is summed by pass", () => {
  const spend = {
    calls: 1,
    input_tokens: 1,
    output_tokens: 2,
    cache_read_input_tokens: 3,
    cache_creation_input_tokens: 4,
  };
  const session = (name, more) => ({ name, ...spend, est_cost_usd: 0.1, duration_ms: 5, ...more });
  expect(sumUsage([session("a", { model: "m" }), session("b"), session("a")])).toMatchObject({
    calls: 3,
    output_tokens: 6,
    est_cost_usd: 0.3,
    passes: [{ name: "a", model: "m", calls: 2, cache_read_input_tokens: 6, duration_ms: 10 }, { name: "b" }],
  });
});
