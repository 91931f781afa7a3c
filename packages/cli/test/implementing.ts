// A hosted shop with an elaborated issue, and a scripted model for each session of an implement run.
import { createRepository, temporaryDirectory } from "@planwerk/testkit";
import {
  type ApiRequest,
  commit,
  reply,
  type Script,
  type ScriptedApi,
  type Step,
  sequence,
  write,
} from "@planwerk/testkit/api";
import type { startGitHub } from "@planwerk/testkit/github";
import { PLAN } from "./planning-replies.js";

const testFile = (...lines: string[]) =>
  [
    'import assert from "node:assert";',
    'import test from "node:test";',
    'import { total } from "../src/cart.mjs";',
    ...lines,
    "",
  ].join("\n");
export const cart = (expression: string) => `export const total = (prices, percent = 0) =>\n  ${expression};\n`;
const SUM = "prices.reduce((sum, price) => sum + price, 0)";

export const FILES = {
  ".planwerk/config.yaml": "checks:\n  - node --test\n",
  "src/cart.mjs": cart(SUM),
  "test/sum.test.mjs": testFile('test("adds up", () => assert.equal(total([1, 2]), 3));'),
};
export const ISSUE = {
  title: "Add discounts",
  body: "## Acceptance Criteria\n\n- [ ] A 10% discount on 200 gives 180.\n",
};

export const WORK = {
  "src/cart.mjs": cart(`${SUM} * (1 - percent / 100)`),
  "test/discount.test.mjs": testFile('test("takes a discount", () => assert.equal(total([200], 10), 180));'),
};
export const FIXED = cart(`${SUM} * (1 - Math.min(percent, 100) / 100)`);

const proof = {
  criterion: 1,
  status: "satisfied",
  note: "total() takes a percentage.",
  evidence: { file: "test/discount.test.mjs", quote: 'test("takes a discount"' },
};
export const DONE = {
  status: "DONE",
  summary: "The total takes a discount, and all tests pass.",
  concerns: [],
  title: "Let the total take a discount",
  work_packages: [{ name: "Discount", done: true }],
  criteria: [proof],
  deviations: [],
  noticed: [],
};
const NEGATIVE = {
  severity: "CRITICAL",
  title: "A discount above 100 makes the total negative",
  file: "src/cart.mjs",
  line: 2,
  code_snippet: `${SUM} * (1 - percent / 100);`,
  problem: "total([10], 150) is -5.",
  action: "Cap the percentage.",
  actionability: "auto-fix",
  confidence: "verified",
};

const PASSES = {
  candidates: "plan",
  work_packages: "implement",
  items: "apply",
  criteria: "verify",
  decision: "challenge",
  verdicts: "claims",
  obstacle: "repair",
  pages: "capture",
};

export function passOf({ schemaKeys, text, subagent }: ApiRequest): string {
  if (subagent) return "worker";
  if (!schemaKeys.includes("findings"))
    return Object.entries(PASSES).find(([key]) => schemaKeys.includes(key))?.[1] ?? "unknown";
  if (text.includes("could do without")) return "simplify";
  if (text.includes("Fix these findings")) return "re-review";
  return text.includes("Try to break the change") ? "adversarial" : "finder";
}

const findings = (...list: object[]) => reply({ findings: list, summary: "Adds a discount." });

/** A clean run, except for the passes in `overrides`. */
export function model(overrides: Record<string, Step | Script> = {}): Script {
  const passes: typeof overrides = {
    plan: reply({ ...PLAN, coverage: [{ criterion: 1, by: "A test of 200 at 10%." }] }),
    implement: sequence(commit(DONE.title, WORK), reply(DONE)),
    verify: reply({ criteria: [proof] }),
    claims: reply({ verdicts: [{ index: 0, verdict: "confirmed", reason: "Traced it." }] }),
    challenge: reply({
      decision: "uphold",
      reason: "The two tests contradict each other.",
      next_step: "Say which is right.",
    }),
    ...overrides,
  };
  return (request) => {
    const step = passes[passOf(request)] ?? findings();
    return typeof step === "function" ? step(request) : step;
  };
}

/** The overrides of a run whose review finds one defect, which is then fixed. */
export const ONE_FINDING = {
  adversarial: findings(NEGATIVE),
  apply: sequence(
    write({ "src/cart.mjs": FIXED }),
    reply({
      status: "DONE",
      summary: "Capped.",
      concerns: [],
      items: [{ id: "C-001", applied: true, note: "Capped at 100." }],
    }),
  ),
};

/** The pass of each session, in the order that they began. */
export function passesRun(api: ScriptedApi) {
  return api.sessions().map(passOf);
}

/** Puts the shop and its issue on a loopback GitHub. */
export function host(github: Awaited<ReturnType<typeof startGitHub>>, files = {}) {
  const origin = github.addRepository("acme/shop", createRepository({ ...FILES, ...files }));
  return { origin, issue: origin.addIssue(ISSUE), cwd: temporaryDirectory() };
}
