// Usage: npm run bench -- brain/bench/sync
import { cleanEnvironment, cliPath, createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { peakMegabytes } from "./peak-memory.js";

const peaks: number[] = [];
for (const count of [3000, 30_000]) {
  const github = await startGitHub({ rateLimits: false });
  const remote = github.addRepository("acme/shop", createRepository({ "README.md": "Shop\n" }));
  remote.addWiki({ "Home.md": "Welcome\n" });
  for (let number = 1; number <= count; number++) {
    const comments = [1, 2, 3].map((position) => prose(number * 4 + position, 50));
    remote.addIssue({ title: prose(number, 8), body: prose(number * 4, 120), comments });
    github.advance(1000);
  }
  const env = cleanEnvironment(github.env);
  const sync = (): Promise<number> => {
    github.requests.length = 0;
    return peakMegabytes([cliPath, "brain", "sync", "acme/shop"], env);
  };
  peaks.push(await sync());
  const perThousand = (1000 * github.requests.length) / count;
  console.log(`${count} items: ${perThousand.toFixed(1)} requests for each 1,000 (target: at most 50)`);
  await sync();
  console.log(`${count} items, nothing changed: ${github.requests.length} requests (target: at most 4)`);
  await github.close();
}
const [small = 0, large = 0] = peaks;
console.log(`Peak memory with indexing: ${small.toFixed(0)} MB, and ${large.toFixed(0)} MB for ten times the items`);

/** Made-up words, a few of them common and most of them rare. */
function prose(seed: number, words: number): string {
  let state = seed;
  return Array.from({ length: words }, () => {
    state = (state * 48_271 + 11) % 2_147_483_647;
    return `w${Math.floor(200_000 ** (state / 2_147_483_647)).toString(36)}`;
  }).join(" ");
}
