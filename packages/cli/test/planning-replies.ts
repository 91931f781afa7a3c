// What a model would reply when it elaborates or plans the shop's issue.
import { DEFAULT_DOMAINS } from "@planwerk/prompts";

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
