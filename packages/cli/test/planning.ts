// A hosted shop with an issue, and what a model would reply about it, for the planning scenarios.
import { createRepository, temporaryDirectory } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { onTestFinished } from "vitest";
import { scenario } from "./shop.js";

export const SHOP = { "src/cart.js": "export const total = (items) => items.length;\n" };

export { DRAFT, PLAN } from "./planning-replies.js";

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
