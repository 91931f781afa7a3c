// A repository with a wiki on the loopback GitHub, for the commands that read a whole project.
import { createRepository, temporaryDirectory } from "@planwerk/testkit";
import { reply } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { onTestFinished } from "vitest";
import { BUGGY_LINE, cart, scenario } from "./shop.js";

const FILES = { "src/cart.js": cart(BUGGY_LINE) };

export const memoryPage = (title, body = "") => `# ${title}\n\n**Summary**: ${title} holds.\n${body}`;
export const patternPage = (name, header = "") =>
  `# Review Pattern: ${name}\n\n**Detection-Hint**: loops\n**Severity**: WARNING\n${header}\n## What to check\n\nBounds.\n`;

/** `answers` maps a key of a reply's schema to the reply, or to a function of the request that gives a step. */
function answering(answers) {
  return (request) => {
    const answer = answers[request.schemaKeys.find((key) => key in answers)];
    return typeof answer === "function" ? answer(request) : reply(answer);
  };
}

/** A checkout with no remote. */
export async function localProject(answers, files = {}) {
  const local = createRepository({ ...FILES, ...files });
  return { local, ...(await scenario(local.dir, answering(answers))) };
}

/** The CLI runs outside any clone, unless `inClone` is set. */
export async function hostedProject(answers, { files = {}, wiki, inClone = false } = {}) {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const local = createRepository({ ...FILES, ...files });
  const origin = github.addRepository("acme/shop", local);
  if (wiki) origin.addWiki({ "Home.md": "Welcome.\n", ...wiki });
  const cli = await scenario(inClone ? local.dir : temporaryDirectory(), answering(answers), github.env);
  return { github, origin, local, ...cli };
}

/** The first request of each session whose reply has this key. */
export function asked(api, key) {
  return api.requests.filter(({ turn, schemaKeys }) => turn === 0 && schemaKeys.includes(key));
}
