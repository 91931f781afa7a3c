// What the planning commands cost apart from the model: time beside an empty Node process, and priced input.
import { execFileSync } from "node:child_process";
import { DEFAULT_DOMAINS } from "@planwerk/prompts";
import { cleanEnvironment, createRepository, runCli, temporaryDirectory } from "@planwerk/testkit";
import { reply, startScriptedApi } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";

const sentences = (count: number): string[] =>
  Array.from({ length: count }, (_, n) => `A coupon of class ${n} takes ${n} cents off \`total\` in \`src/cart.js\`.`);
const domains = DEFAULT_DOMAINS.map(({ name }) => ({ domain: name, consequence: null }));
const empty = (...names: string[]) => Object.fromEntries(names.map((name) => [name, []]));

const draft = (criteria: number) => ({
  ...empty("user_stories", "non_goals", "references", "open_questions"),
  category: "feature",
  scope: "Small",
  description: sentences(criteria * 10).join("\n\n"),
  motivation: "Coupons.",
  affected_areas: [{ path: "src/cart.js", exists: true, change: "Take a discount." }],
  acceptance_criteria: sentences(criteria),
  domains,
});
const plan = (criteria: number) => ({
  ...empty("ground_truth", "user_stories", "commit_sequence", "test_plan", "documentation_plan"),
  ...empty("verification_commands", "assumptions", "risks", "open_questions"),
  status: "PLAN_READY",
  outcome: "Discounts work.",
  summary: "Add a parameter.",
  candidates: [{ name: "A parameter", approach: "Add it.", chosen: true, reason: "It is enough." }],
  only_way: "There is one function.",
  ideal: "The same.",
  coverage: sentences(criteria).map((by, index) => ({ criterion: index + 1, by })),
  change_set: [{ path: "src/cart.js", action: "modify", change: "Take a discount." }],
  domains,
  branch_name: "discounts",
});

async function seconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

for (const criteria of [5, 130, 520]) {
  const github = await startGitHub();
  const origin = github.addRepository("acme/shop", createRepository({ "src/cart.js": "", "package.json": "{}" }));
  origin.addIssue({ title: "Add discounts", body: "The cart should take a discount." });
  console.log(`\nAn elaborated issue of ${Math.round(JSON.stringify(draft(criteria)).length / 1000)} KB`);
  for (const [command = "", ...flags] of [["elaborate", "--update-issue"], ["plan"], ["prompt"]]) {
    const api = await startScriptedApi(() => reply(command === "plan" ? plan(criteria) : draft(criteria)));
    const env = cleanEnvironment(api.env, github.env);
    const node = await seconds(() => execFileSync(process.execPath, ["-e", ""], { env }));
    const took = await seconds(async () => {
      const { code, stderr } = await runCli([command, "acme/shop#1", ...flags], { cwd: temporaryDirectory(), env });
      if (code !== 0) throw new Error(stderr);
    });
    const input = `${api.sessions().length} sessions, priced input ${api.pricedInputKb().toFixed(0)} KB`;
    console.log(
      `  ${command}: ${took.toFixed(2)} s, ${(took / node).toFixed(0)} times an empty Node process; ${input}`,
    );
    await api.close();
  }
  await github.close();
}
