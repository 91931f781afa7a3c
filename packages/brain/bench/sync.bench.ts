// Usage: npm run bench -- brain/bench/sync

import { cleanEnvironment, cliPath, createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { record } from "../../cli/bench/measures.js";
import { peakMegabytes } from "./peak-memory.js";

type Server = Awaited<ReturnType<typeof startGitHub>>;
type Remote = ReturnType<Server["addRepository"]>;

// Seeding a pull request runs git, so each second case grows the first one's repository.
await withRepository(async (github, remote) => {
  seed(github, 1, 1000, (number) =>
    number % 2 === 0 ? addPull(remote, number, number % 8) : addIssue(remote, number, number % 10),
  );
  const { perThousand } = await measure("1000 items, half of them pull requests", github, 1000);
  record({ measure: "mirror", figure: perThousand.toFixed(0), met: perThousand <= 50 });

  for (const issue of remote.issues.filter(({ number }) => number % 100 === 1)) {
    for (const body of remarks(issue.number, 120 - issue.comments.length)) issue.addComment({ body });
    github.advance(1000);
  }
  for (const pull of remote.pulls.filter(({ number }) => number % 100 === 0)) {
    addThreads(pull, 40 - pull.threads.length);
    github.advance(1000);
  }
  await measure("The same with 2 in 100 long", github, 1000);
});

await withRepository(async (github, remote) => {
  seed(github, 1, 3000, (number) => addIssue(remote, number, 3));
  const small = await measure("3000 issues", github, 3000);
  seed(github, 3001, 30_000, (number) => addIssue(remote, number, 3));
  const large = await measure("30000 issues", github, 30_000);
  const [few, many] = [small.peak.toFixed(0), large.peak.toFixed(0)];
  console.log(`Peak memory with indexing: ${few} MB, and ${many} MB for ten times the items`);
});

async function withRepository(work: (github: Server, remote: Remote) => Promise<void>): Promise<void> {
  const github = await startGitHub({ rateLimits: false });
  const remote = github.addRepository("acme/shop", createRepository({ "README.md": "Shop\n" }));
  remote.addWiki({ "Home.md": "Welcome\n" });
  remote.commit("work", "Rename the shop", { "README.md": "Store\n" });
  await work(github, remote).finally(() => github.close());
}

function seed(github: Server, first: number, last: number, add: (number: number) => void): void {
  for (let number = first; number <= last; number++) {
    add(number);
    github.advance(1000);
  }
}

/** Syncs twice into a new mirror, prints the requests, and returns the first run's requests and peak memory. */
async function measure(name: string, github: Server, count: number): Promise<{ perThousand: number; peak: number }> {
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
  return { perThousand, peak };
}

function addIssue(remote: Remote, number: number, comments: number): void {
  remote.addIssue({ title: prose(number, 8), body: prose(number * 4, 120), comments: remarks(number, comments) });
}

/** It is closed again, so that the next one can use the same branch. */
function addPull(remote: Remote, number: number, threads: number): void {
  const pull = remote.openPull({ head: "work", title: prose(number, 8), comments: remarks(number, 2) });
  addThreads(pull, threads);
  pull.addReview({ author: "reviewer", event: "APPROVE", body: prose(number, 20) });
  pull.close();
}

function addThreads(pull: Remote["pulls"][number], count: number): void {
  for (const body of remarks(pull.number, count)) pull.addThread({ path: "README.md", line: 1, body }).reply({ body });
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
