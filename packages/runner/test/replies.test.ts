import { readFileSync, statSync } from "node:fs";
import { BOUNDS } from "@planwerk/runner";
import { bash, reply, say, sequence, together } from "@planwerk/testkit/api";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { readReply } from "../src/reply.js";
import { clean, failureOf, oneFinding, Review, setUp } from "./support.js";

const isRepair = (request) => request.system.includes("You repair");
const untitled = { findings: [{ title: "" }], summary: "One bug." };

test("the value that fits the schema is recovered from prose, never an earlier {}", async () => {
  const { run, events } = await setUp(() =>
    say(`The handler returns {} on error. ${JSON.stringify(oneFinding)} Done.`),
  );
  expect((await run()).reply).toEqual(oneFinding);
  expect(events.filter(({ type }) => type === "nudged" || type === "repairing")).toEqual([]);
});

test("a value that was only quoted on the way is not the reply", async () => {
  const quote = together(say(`The fixture holds ${JSON.stringify(clean)}`), bash("ls"));
  const { run } = await setUp(sequence(quote, say("I could not finish.")));
  expect(await failureOf(run())).toMatchObject({ code: "runner.bad-reply" });
});

test("a session that never replies is nudged twice and then fails, with its words kept private and redacted", async () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const { run, api, events, runner } = await setUp(() => say(`No JSON, only {} and ${token}`));
  const error = await failureOf(run());

  expect(error).toMatchObject({ code: "runner.bad-reply", kind: "failed", usage: { calls: 1 + BOUNDS.nudges } });
  expect(api.requests.some(isRepair)).toBe(false);
  expect(error.message).toContain(error.rawOutputPath);
  expect(statSync(error.rawOutputPath).mode & 0o777).toBe(0o600);
  expect(readFileSync(error.rawOutputPath, "utf8")).toContain("No JSON");
  expect(readFileSync(error.rawOutputPath, "utf8") + JSON.stringify(events)).not.toContain(token);
  expect(runner.usage().est_cost_usd).toBeGreaterThan(0);
});

test("a reply that lacks a field goes back to its own session, so that no repair invents an empty list", async () => {
  const { run, api } = await setUp(({ text }) => reply(text.includes("You stopped") ? oneFinding : { summary: "Hm." }));
  expect((await run()).reply).toEqual(oneFinding);
  expect(api.sessions()).toHaveLength(1);
});

test.each([
  ["breaks the JSON Schema", reply(untitled), "findings[0].title"],
  ["breaks a refinement", reply({ ...oneFinding, summary: "TODO" }), "Write the summary"],
  [
    "is malformed JSON",
    say('```json\n{"findings": [{"title": "Off by one"},], "summary": "x"}\n```'),
    "not valid JSON",
  ],
])("a reply that %s is repaired on the structure tier", async (_, bad, problem) => {
  const { run, api } = await setUp((request) => (isRepair(request) ? reply(oneFinding) : bad));
  const result = await run({ reply: Review.refine(({ summary }) => summary !== "TODO", "Write the summary") });

  expect(result).toMatchObject({ reply: oneFinding, model: "claude-opus-5-6", usage: { name: "review", calls: 2 } });
  const repair = api.requests.find(isRepair);
  expect(repair).toMatchObject({ model: "claude-sonnet-5-6", text: expect.stringContaining(problem) });
  expect(repair?.tools).not.toContain("Bash");
});

test("repairs are bounded", async () => {
  const { run, api } = await setUp(() => reply(untitled));
  const error = await failureOf(run());

  expect(error.code).toBe("runner.bad-reply");
  expect(error.message).toContain("findings[0].title");
  expect(api.sessions().filter(isRepair)).toHaveLength(BOUNDS.replyRepairs);
  expect(readFileSync(error.rawOutputPath, "utf8")).toContain("One bug.");
});

test("defaults, transforms, unions, tuples, records and described schemas work", async () => {
  const Place = z.object({ line: z.int() }).meta({ id: "Place", description: "Where" });
  const schema = z.object({
    tags: z.array(z.string()).default([]),
    title: z.string().transform((title) => title.trim()),
    range: z.tuple([Place, Place]),
    counts: z.record(z.string(), z.number().nullable()),
    kind: z.discriminatedUnion("is", [z.object({ is: z.literal("a") }), z.object({ is: z.literal("b") })]),
  });
  const sent = { title: " T ", range: [{ line: 1 }, { line: 2 }], counts: { a: null }, kind: { is: "b" } };
  const { run } = await setUp(() => reply(sent));
  expect((await run({ reply: schema })).reply).toEqual({ ...sent, title: "T", tags: [] });
});

test("any reply is found again among prose, code and other objects", () => {
  const noise = fc.array(fc.constantFrom("{}", "{", "}", '"', "```json\n", "if (x) { y }", '{"a": 1}', "it's", "\\"));
  const text = fc.string({ unit: fc.constantFrom(...'{}"\\a 😀\n') }).map((rest) => `x${rest}`);
  const review = fc.record({ findings: fc.array(fc.record({ title: text })), summary: text });
  const property = fc.property(noise, review, noise, fc.nat(2), (before, value, after, indent) => {
    const output = [...before, JSON.stringify(value, null, indent), ...after].join(" and ");
    expect(readReply([output], Review)).toEqual({ status: "valid", reply: value });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["a reply that was cut off", ['{"findings": [{"title": "A"}], "summary": "B'], "missing"],
  ["a cut-off reply after a quoted one", [`${JSON.stringify(clean)} No: {"findings": [{"ti`], "missing"],
  ["a broken last try after a valid one", [JSON.stringify(clean), JSON.stringify(untitled)], "draft"],
  ["a reply after a quoted half of an object", [`It opens with {"a": and stops. ${JSON.stringify(clean)}`], "valid"],
  ["a reply inside a wrapper", [JSON.stringify({ input: clean })], "draft"],
  ["a megabyte of open braces", ['{"a":'.repeat(200_000)], "missing"],
])("%s is read as what it is", (_, outputs, status) => {
  expect(readReply(outputs, Review).status).toBe(status);
});
