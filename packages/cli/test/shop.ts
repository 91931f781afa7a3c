// A small repository with a buggy branch, and a scripted model, for scenarios through the built CLI.
import { cleanEnvironment, createRepository, runCli } from "@planwerk/testkit";
import { reply, startScriptedApi } from "@planwerk/testkit/api";
import { onTestFinished } from "vitest";

export const BUGGY_LINE = "  for (let i = 0; i <= items.length; i++) sum += items[i].price;";
export const cart = (loop) => `export function total(items) {\n  let sum = 0;\n${loop}\n  return sum;\n}\n`;

export const overrun = {
  severity: "CRITICAL",
  title: "The loop reads past the last item",
  file: "src/cart.js",
  line: 3,
  code_snippet: BUGGY_LINE.trim(),
  problem: "items[items.length] is undefined, so every call throws.",
  action: "Compare with <.",
  actionability: "auto-fix",
  confidence: "verified",
};

/** On the branch `topic`, one commit ahead of `main`, which also holds `files`. */
export function shop(files = {}) {
  const repo = createRepository({ "src/cart.js": cart(BUGGY_LINE.replace("<=", "<")), ...files });
  repo.git("checkout", "--quiet", "-b", "topic");
  repo.commit("Count every item", { "src/cart.js": cart(BUGGY_LINE) });
  return repo;
}

/** Every finder reports `findings`, and the claim check confirms the first. */
export function reviewer(findings = []) {
  return ({ schemaKeys }) =>
    schemaKeys.includes("verdicts")
      ? reply({ verdicts: [{ index: 0, verdict: "confirmed", reason: "Traced it." }] })
      : reply({ findings, summary: "Changes the cart's total." });
}

/** `run` and `json` start the CLI in `cwd`, with one home for the whole test. */
export async function scenario(cwd, script = reviewer(), extraEnv = {}) {
  const api = await startScriptedApi(script);
  onTestFinished(() => api.close());
  const env = cleanEnvironment(api.env, extraEnv);
  const run = (...args) => runCli(args, { cwd, env });
  const json = async (...args) => {
    const result = await run(...args, "--format", "json");
    if (!result.stdout) throw new Error(`Exit ${result.code} without a result: ${result.stderr}`);
    return { ...result, ...JSON.parse(result.stdout) };
  };
  return { api, env, run, json };
}
