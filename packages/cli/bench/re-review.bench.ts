import { cleanEnvironment, createRepository, runCli, temporaryDirectory } from "@planwerk/testkit";
import { reply, startScriptedApi } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { record } from "./measures.js";

const source = (file: number, lines: number): string =>
  Array.from({ length: lines }, (_, line) => `export const price${file}x${line} = net * ${line};\n`).join("");
const DIFF_LINE = /^\d+ [-+ ]export .*/gm;
const kilobytes = (lines: string[]): string => (lines.join("\n").length / 1000).toFixed(1);
const finding = {
  severity: "WARNING",
  title: "The price is always zero",
  file: "src/0.js",
  code_snippet: source(0, 1),
  problem: "It is multiplied by 0.",
  action: "Use the rate.",
  actionability: "needs-discussion",
  confidence: "verified",
};

for (const files of [5, 200]) {
  const local = createRepository({ "README.md": "Shop\n" });
  local.git("checkout", "--quiet", "-b", "topic");
  local.commit(
    "Add prices",
    Object.fromEntries(Array.from({ length: files }, (_, n) => [`src/${n}.js`, source(n, 100)])),
  );
  const github = await startGitHub();
  const origin = github.addRepository("acme/shop", local);
  const pull = origin.openPull({ head: "topic" });

  /** Returns the lines of the diff that were sent to the model. */
  const measure = async (name: string): Promise<string[]> => {
    const api = await startScriptedApi(
      ({ schemaKeys }) =>
        schemaKeys.includes("verdicts")
          ? reply({ verdicts: [{ index: 0, verdict: "confirmed", reason: "Still there." }] })
          : reply({ findings: [finding], summary: "Adds prices." }),
      { responseDelayMs: 2000 },
    );
    github.requests.length = 0;
    const env = cleanEnvironment(api.env, github.env);
    const { code, stderr } = await runCli(["review", pull.reference, "--inline"], { cwd: temporaryDirectory(), env });
    await api.close();
    if (code !== 0) throw new Error(stderr);
    const requests = github.requests.filter((request) => request.api !== "git").length;
    const figures = `${api.pricedInputKb().toFixed(0)} KB of priced input, sessions: ${api.sessions().length}`;
    console.log(`${files} files, ${name}: ${figures}, GitHub requests: ${requests}, threads: ${pull.threads.length}`);
    return api.sessions().flatMap(({ text }) => text.match(DIFF_LINE) ?? []);
  };

  const first = await measure("first review");
  origin.commit("topic", "Add a price", { "src/1.js": source(1, 101) });
  const later = await measure("after a one-line push");
  record({
    measure: "reReview",
    figure: `${kilobytes(later)} of ${kilobytes(first)} KB (${files} files)`,
    met: later.filter((line) => line.includes(" +")).join() === `101 +${source(1, 101).split("\n")[100]}`,
  });
  await measure("with no push");
  await github.close();
}
console.log("Target: a later review sends only what changed. planwerk-agent sends the whole change again.");
