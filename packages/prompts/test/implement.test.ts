import {
  applyPass,
  bareImplementPrompt,
  challengePass,
  implementerAgent,
  implementPass,
  simplifyPass,
  verifyCriteriaPass,
} from "@planwerk/prompts";
import { expect, test } from "vitest";
import { expectGolden } from "./golden.js";

const instructions = "Add discounts\n\n## Acceptance Criteria\n\n- [ ] A 10% discount on 200 gives 180.";
const criteria = ["A 10% discount on 200 gives 180."];
const issue = { reference: "acme/shop#7", title: "Add discounts", body: instructions };
const input = { instructions, criteria, issue, plan: "Give total() a second parameter.", checks: ["npm test"] };

test("the implementing prompts", async () => {
  const earlier = { commits: ["1a2b3c4d5e6f Take a discount"], uncommitted: ["test/cart.test.js"], account: "PARTIAL" };
  const resumed = { ...input, earlier, advice: "The fixture is in test/data.", foreign: ["notes.txt"] };
  await expectGolden("implement", implementPass.prompt(input));
  await expectGolden("implement-orchestrated", implementPass.prompt({ ...resumed, orchestrate: true }));
  await expectGolden("implement-worker", {
    task: implementerAgent({ ...input, guidance: { styleGuide: "STYLE.md" } }).prompt,
  });
  await expectGolden("implement-bare", { task: bareImplementPrompt(input, "implement/issue-7-") });
});

test("the prompts after the implementing session", async () => {
  const item = {
    id: "C-001",
    title: "The total can be negative",
    location: "cart.js:2",
    problem: "150% gives -5.",
    action: "Cap it.",
  };
  const change = { intent: { commits: [] }, base: "abc", paths: [], diff: "" };
  await expectGolden("simplify", { task: simplifyPass.prompt({ change }).task });
  await expectGolden("apply", applyPass.prompt({ instructions, base: "abc", items: [item], simplifying: false }));
  await expectGolden("verify", verifyCriteriaPass.prompt({ instructions, criteria, base: "abc" }));
});

test("a challenge can uphold the claim or take an offered route, and nothing else", async () => {
  const pass = challengePass({ implement: "an editing session goes on with the work." });
  await expectGolden(
    "challenge",
    pass.prompt({ goal: instructions, claim: "Stage: implement\nReason: No fixture.", earlier: [] }),
  );
  const accepts = (decision) => pass.reply.safeParse({ decision, reason: "So.", next_step: "Go." }).success;
  expect(["uphold", "implement", "push"].map(accepts)).toEqual([true, true, false]);
});
