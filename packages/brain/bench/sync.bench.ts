// Usage: npm run bench -- brain/bench/sync

import { cleanEnvironment, cliPath, createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { record } from "../../cli/bench/measures.js";
import { peakMegabytes } from "./peak-memory.js";

type Remote = ReturnType<Awaited<ReturnType<typeof startGitHub>>["addRepository"]>;

const { perThousand } = await measure("1000 items, half of them pull requests", 1000, (remote, number) =>
  number % 2 === 0 ? addPull(remote, number, number % 8) : addIssue(remote, number, number % 10),
);
record({ measure: "mirror", figure: perThousand.toFixed(0), met: perThousand <= 50 });
await measure("The same with 2 in 100 long", 1000, (remote, number) =>
  number % 2 === 0
    ? addPull(remote, number, number % 100 === 0 ? 40 : number % 8)
    : addIssue(remote, number, number % 100 === 1 ? 120 : number % 10),
);
const small = await measure("3000 issues", 3000, (remote, number) => addIssue(remote, number, 3));
const large = await measure("30000 issues", 30_000, (remote, number) => addIssue(remote, number, 3));
console.log(
  `Peak memory with indexing: ${small.peak.toFixed(0)} MB, and ${large.peak.toFixed(0)} MB for ten times the items`,
);

/** Syncs a repository twice, prints the requests, and returns the first run's requests and peak memory. */
async function measure(
  name: string,
  count: number,
  add: (remote: Remote, number: number) => void,
): Promise<{ perThousand: number; peak: number }> {
  const github = await startGitHub({ rateLimits: false });
  const remote = github.addRepository("acme/shop", createRepository({ "README.md": "Shop\n" }));
  remote.addWiki({ "Home.md": "Welcome\n" });
  remote.commit("work", "Rename the shop", { "README.md": "Store\n" });
  for (let number = 1; number <= count; number++) {
    add(remote, number);
    github.advance(1000);
  }
  const env = cleanEnvironment(github.env);
  const sync = (): Promise<number> => {
    github.requests.length = 0;
    return peakMegabytes([cliPath, "brain", "sync", "acme/shop"], env);
  };
  const peak = await sync();
  const perThousand = (1000 * github.requests.length) / count;
  console.log(
    `${name}: ${perThousand.toFixed(1)} requests for each 1,000 (target: at most 50 for ordinary items; planwerk-agent: over 1,000)`,
  );
  await sync();
  console.log(`${name}, nothing changed: ${github.requests.length} requests (target: at most 4)`);
  await github.close();
  return { perThousand, peak };
}

function addIssue(remote: Remote, number: number, comments: number): void {
  remote.addIssue({ title: prose(number, 8), body: prose(number * 4, 120), comments: remarks(number, comments) });
}

/** It is closed again, so that the next one can use the same branch. */
function addPull(remote: Remote, number: number, threads: number): void {
  const pull = remote.openPull({ head: "work", title: prose(number, 8), comments: remarks(number, 2) });
  for (const body of remarks(number, threads)) pull.addThread({ path: "README.md", line: 1, body }).reply({ body });
  pull.addReview({ author: "reviewer", event: "APPROVE", body: prose(number, 20) });
  pull.close();
}

function remarks(number: number, count: number): string[] {
  return Array.from({ length: count }, (_, at) => prose(number * 4 + at + 1, 50));
}

/** Made-up words, a few of them common and most of them rare. */
function prose(seed: number, words: number): string {
  let state = seed;
  return Array.from({ length: words }, () => {
    state = (state * 48_271 + 11) % 2_147_483_647;
    return `w${Math.floor(200_000 ** (state / 2_147_483_647)).toString(36)}`;
  }).join(" ");
}
