// A hosted shop with an issue, and what a model would reply about it, for the planning scenarios.
import { DEFAULT_DOMAINS } from "@planwerk/prompts";
import { createRepository, temporaryDirectory } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { onTestFinished } from "vitest";
import { scenario } from "./shop.js";

export const SHOP = { "src/cart.js": "export const total = (items) => items.length;\n" };

const domains = DEFAULT_DOMAINS.map(({ name }, index) => ({
  domain: name,
  consequence: index === 1 ? "total() keeps its first parameter." : null,
}));

export const DRAFT = {
  category: "feature",
  scope: "Small",
  description: "`total` in `src/cart.js` takes no discount. It gains a second parameter.",
  motivation: "Coupons are applied by hand.",
  user_stories: [],
  affected_areas: [
    { path: "src/cart.js", exists: true, change: "Take the discount." },
    { path: "test/cart.test.js", exists: false, change: "Cover it." },
  ],
  acceptance_criteria: ["A 10% discount on 200 gives 180.", "An empty cart gives 0."],
  non_goals: [],
  references: [],
  domains,
  open_questions: [],
};

export const PLAN = {
  status: "PLAN_READY",
  outcome: "total() takes a discount.",
  summary: "Add a parameter to total(). A pricing class was rejected as more than one discount needs.",
  candidates: [
    {
      name: "A pricing class",
      approach: "Move totals into Pricing.",
      chosen: false,
      reason: "One rule needs no class.",
    },
    { name: "A parameter", approach: "total(items, discount).", chosen: true, reason: "Callers stay as they are." },
  ],
  ideal: "Prices as integer cents throughout.",
  ground_truth: ["`src/cart.js` exports total()."],
  coverage: [],
  user_stories: [],
  change_set: [{ path: "src/cart.js", action: "modify", change: "Take the discount." }],
  commit_sequence: ["Let the total take a discount"],
  test_plan: ["An empty cart gives 0."],
  documentation_plan: [],
  domains,
  verification_commands: [{ executable: "node", args: ["--test", "test/cart test.js"] }],
  assumptions: ["A discount is a percentage."],
  risks: [],
  open_questions: [],
  branch_name: "Cart discount",
};

/** The CLI runs outside any clone, unless `inClone` is set. */
export async function hostedShop(script, { files = {}, issue = {}, inClone = false } = {}) {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const local = createRepository({ ...SHOP, ...files });
  const origin = github.addRepository("acme/shop", local);
  const seeded = origin.addIssue({ title: "Add discounts", body: "The cart should take a discount.", ...issue });
  const play = typeof script === "function" ? script : () => script;
  const cli = await scenario(inClone ? local.dir : temporaryDirectory(), play, github.env);
  return { github, local, origin, issue: seeded, ...cli };
}

/** The first request of each session. */
export function openings(api) {
  return api.requests.filter(({ turn }) => turn === 0);
}
