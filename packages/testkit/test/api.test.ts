import { costing, httpError, reply, say, sequence, startScriptedApi, withUsage } from "@planwerk/testkit/api";
import { expect, onTestFinished, test } from "vitest";

const EMPTY_BLOCK = JSON.stringify({ role: "user", type: "text", text: "" }).length;
/** A block of exactly `kb` kilobytes, as the meter counts it. */
const block = (letter, kb) => ({ type: "text", text: letter.repeat(kb * 1000 - EMPTY_BLOCK) });
const marked = (letter, kb) => ({ ...block(letter, kb), cache_control: { type: "ephemeral" } });

async function start(script = () => say("Yes."), options = {}) {
  const api = await startScriptedApi(script, options);
  onTestFinished(() => api.close().catch(() => {}));
  const post = (content, model = "claude-opus", earlier = []) =>
    fetch(`${api.url}/v1/messages?beta=true`, {
      method: "POST",
      body: JSON.stringify({ model, messages: [...earlier, { role: "user", content }] }),
    });
  return { api, post };
}

test("written bytes count 1.25, read ones 0.1 and the rest 1", async () => {
  const { api, post } = await start();
  await post([marked("a", 8), block("b", 2)]);
  expect(api.pricedInputKb()).toBeCloseTo(12);
  await post([block("a", 8), marked("c", 4), block("d", 1)]);
  expect(api.pricedInputKb()).toBeCloseTo(12 + 0.8 + 5 + 1);
});

test.each([
  ["another model", [marked("a", 8)], "claude-sonnet", 10],
  ["another opening", [block("b", 4), marked("a", 8)], undefined, 15],
  ["a request without a mark", [block("a", 8)], undefined, 8],
])("%s reads nothing from the cache", async (_, content, model, kb) => {
  const { api, post } = await start();
  await post([marked("a", 8)]);
  await post(content, model);
  expect(api.pricedInputKb()).toBeCloseTo(10 + kb);
});

test("a prefix is not readable until the response that wrote it has begun", async () => {
  const waiting = [];
  const { api, post } = await start(async () => {
    await new Promise((release) => waiting.push(release) === 2 && waiting.map((each) => each()));
    return say("Yes.");
  });
  await Promise.all([post([marked("a", 8)]), post([marked("a", 8)])]);
  expect(api.pricedInputKb()).toBeCloseTo(20);
});

test("a fifth breakpoint is refused, and failed requests cost nothing", async () => {
  const { api, post } = await start(() => httpError(529));
  expect((await post([..."abcde"].map((letter) => marked(letter, 1)))).status).toBe(400);
  expect((await post([..."abcd"].map((letter) => marked(letter, 1)))).status).toBe(529);
  expect(api.pricedInputKb()).toBe(0);
});

test("a sequence goes by the turn, and repeats its last step", async () => {
  const { post } = await start(sequence(costing(1, say("One.")), withUsage({ output_tokens: 7 }, reply({ n: 2 }))));
  const answerAt = async (turn) =>
    (await post("Go.", undefined, Array(turn).fill({ role: "assistant", content: "Before." }))).json();
  expect(await answerAt(0)).toMatchObject({ content: [{ text: "One." }], usage: { output_tokens: 50_000 } });
  expect(await answerAt(5)).toMatchObject({ content: [{ input: { n: 2 } }], usage: { output_tokens: 7 } });
});

test("what a script throws reaches the test", async () => {
  const { api, post } = await start(() => {
    throw new Error("Unexpected pass");
  });
  expect((await post("Go.")).status).toBe(400);
  await expect(api.close()).rejects.toThrow("Unexpected pass");
});
