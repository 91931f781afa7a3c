// The mirror, wiki, pattern and issue commands, on a usual input and on one ten times as large.
import { loadPatterns, readerOf } from "@planwerk/patterns";
import { cleanEnvironment, createRepository, temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { reply, startScriptedApi } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { DRAFT } from "../test/planning-replies.js";
import { mustRun, timeAtScale } from "./scale.js";

type Origin = ReturnType<Awaited<ReturnType<typeof startGitHub>>["addRepository"]>;

interface Case {
  /** Adds the input to the repository, and returns the files to put in the working directory. */
  seed(origin: Origin, size: number): Record<string, string> | undefined;
  /** Commands to run first, untimed. */
  before?: string[];
  /** What every session replies. */
  answer?(size: number): unknown;
}

const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const files = (count: number, path: string, text: (n: number) => string): Record<string, string> =>
  Object.fromEntries(times(count, (n) => [path.replace("N", String(n)), text(n)]));
const prose = (n: number): string => times(60, (word) => `w${((n + 1) * word * 7919) % 5003}`).join(" ");
const pattern = (n: number): string => `# Review Pattern: P${n}\n\n**Severity**: INFO\n\n## Check\n\n${prose(n)}\n`;
const memory = (n: number): string => `# M${n}\n\n**Summary**: It holds.\n\nCall \`gone${n}\`. ${prose(n)}\n`;
const issueFile = (criteria: number): string =>
  [
    "# Discounts\n\n**Category**: feature | **Scope**: Large",
    ...["Description", "Motivation", "Affected Areas"].map((heading) => `## ${heading}\n\nThe cart.`),
    `## Acceptance Criteria\n\n${times(criteria, (n) => `- [ ] ${prose(n)}`).join("\n")}`,
    "## Non-Goals\n\nNone.\n\n## References\n\nNone.\n",
  ].join("\n\n");

const tracker: Case = {
  seed: (origin, items) =>
    void times(items, (n) => origin.addIssue({ title: `I${n}`, body: prose(n), comments: [prose(-n)] })),
};
const memoryWiki: Case = { seed: (origin, pages) => void origin.addWiki(files(pages, "memory/N.md", memory)) };
const ownPatterns: Case = { seed: (_, count) => files(count, ".planwerk/review_patterns/N.md", pattern) };
const longFile: Case = { seed: (_, criteria) => ({ "issue.md": issueFile(criteria) }) };

await timeCommand("brain sync acme/shop", 300, "items", tracker);
await timeCommand("brain search acme/shop w17 w4000", 300, "items", { ...tracker, before: ["brain sync acme/shop"] });
await timeCommand("brain bootstrap acme/shop --dry-run", 30, "decision records", {
  seed(origin, count) {
    for (const part of [0, 1, 2]) origin.commit("main", "Decide", files(count / 3, `docs/adr/${part}-N.md`, prose));
  },
});
await timeCommand("brain bootstrap acme/shop", 1, "closed issues", {
  seed: (origin, count) => void times(count, (n) => origin.addIssue({ title: `I${n}`, closed: "COMPLETED" })),
  answer: () => ({ pages: [] }),
});
await timeCommand("brain memory acme/shop --wiki", 100, "pages", memoryWiki);
await timeCommand("sync acme/shop --prune --yes", 20, "stale pages", {
  ...memoryWiki,
  answer: (pages) => ({
    entries: times(pages, (n) => ({
      path: `memory/${n}.md`,
      classification: "stale",
      reason: "It is gone.",
      missing: [`gone${n}`],
      confidence: "verified",
    })),
  }),
});
await timeCommand("extract acme/shop --all", 30, "patterns", {
  seed: (origin, count) => void origin.addWiki(files(count, "review_patterns/N.md", pattern)),
});
await timeCommand("patterns list", 100, "patterns", ownPatterns);
await timeCommand("patterns check", 100, "patterns", ownPatterns);
await timeCommand("elaborate acme/shop#2 --update-issue", 10, "siblings", {
  seed(origin, count) {
    const parent = origin.addIssue({ title: "Coupons" });
    times(count, (n) => origin.addIssue({ title: `I${n}`, body: prose(n), parent }));
  },
  answer: () => DRAFT,
});
await timeCommand("issue read acme/shop#1", 30, "comments", {
  seed(origin, count) {
    const comments = times(count, (n) => ({ author: `user${n % 10}`, body: prose(n) }));
    origin.addIssue({ title: "Discounts", comments });
  },
});
await timeCommand("issue lint issue.md", 60, "criteria", longFile);
await timeCommand("issue publish issue.md --repo acme/shop --as elaborated", 60, "criteria", longFile);
await timeCommand("issue link acme/shop#1 --blocked-by 2", 10, "blockers in a row", {
  seed(origin, count) {
    const [, ...chain] = times(count + 1, (n) => origin.addIssue({ title: `I${n}` }));
    for (const [at, blocker] of chain.entries()) chain[at - 1]?.addBlockedBy(blocker);
  },
});
await timeCommand("prompt acme/shop#1", 15, "criteria", {
  seed: (origin, criteria) => void origin.addIssue({ title: "Discounts", body: issueFile(criteria) }),
});
await timeAtScale("`loadPatterns`", { small: 100, large: 1000, unit: "patterns", rounds: 3 }, (count) => {
  const repository = readerOf(files(count, ".planwerk/review_patterns/N.md", pattern));
  return () => loadPatterns({ repository });
});

function timeCommand(line: string, small: number, unit: string, { seed, before = [], answer }: Case): Promise<void> {
  const name = line.replace(/ acme\/shop\S*| issue\.md| --repo| w\d+| 2$/g, "");
  return timeAtScale(`\`${name}\``, { small, large: small * 10, unit }, async (size, afterwards) => {
    const github = await startGitHub({ rateLimits: false });
    const api = await startScriptedApi(() => reply(answer?.(size)));
    afterwards(() => (github.requests.length > 0 ? `${github.requests.length} requests` : undefined));
    afterwards(() => Promise.all([github.close(), api.close()]));
    const options = { cwd: temporaryDirectory(), env: cleanEnvironment(github.env, api.env) };
    const origin = github.addRepository("acme/shop", createRepository({ "src/cart.js": "" }));
    writeFiles(options.cwd, seed(origin, size) ?? {});
    for (const earlier of before) await mustRun(earlier.split(" "), options);
    github.requests.length = 0;
    return () => mustRun(line.split(" "), options);
  });
}
