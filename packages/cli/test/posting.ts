// The shop as a pull request on the loopback GitHub, with a model whose answers a scenario can change between runs.
import { temporaryDirectory } from "@planwerk/testkit";
import { reply } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { onTestFinished } from "vitest";
import { overrun, scenario, shop } from "./shop.js";

export const FIXED_LINE = "  for (const item of items) sum += item.price;";
export const THE_FIX = {
  verdict: "refuted",
  reason: "It stays in bounds.",
  evidence: [{ file: "src/cart.js", quote: FIXED_LINE }],
};

export const reworded = {
  ...overrun,
  title: "Off-by-one: the loop bound includes items.length",
  problem: "The last iteration reads items[items.length], which is undefined, and throws.",
};

/** A warning needs no claim check, which saves a scenario a session. */
export const warning = (title, file, code_snippet, more = {}) => ({
  ...{ ...overrun, severity: "WARNING", line: undefined, problem: `${title}.` },
  ...{ title, file, code_snippet, ...more },
});

export async function postedShop({ local = shop(), token = { kind: "actions" }, env = {} } = {}) {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  github.addUser("keeper", "maintain");
  const origin = github.addRepository("acme/shop", local);
  const pull = origin.openPull({ head: "topic", author: "visitor", title: "Count @every item, fixes #7" });

  const model = {
    findings: [],
    summary: "Changes the total.",
    claim: { verdict: "confirmed", reason: "Traced it." },
    onReview() {},
  };
  const script = ({ schemaKeys, text }) => {
    if (schemaKeys.includes("groups")) return reply({ groups: [[0, 1]] });
    const claims = [...text.matchAll(/^\{"index":(\d+)/gm)].map(([, index]) => ({
      index: Number(index),
      ...model.claim,
    }));
    if (schemaKeys.includes("verdicts")) return reply({ verdicts: claims });
    model.onReview();
    return reply({ findings: model.findings, summary: model.summary });
  };
  const cli = await scenario(temporaryDirectory(), script, { ...github.envFor(token), ...env });
  return {
    ...{ github, origin, pull, local, model, cli },
    review: (...flags) => cli.json("review", "acme/shop#1", "--inline", ...flags),
    push(files) {
      local.commit("Push", files);
      origin.push(local, "topic");
    },
  };
}
