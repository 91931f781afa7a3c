// What the runner itself costs: priced input with and without its fan-out, and time beside a bare `claude` process.
import { createRunner, type Runner, type SessionRequest } from "@planwerk/runner";
import { cleanEnvironment, createRepository } from "@planwerk/testkit";
import { reply, startScriptedApi } from "@planwerk/testkit/api";
import { execa } from "execa";
import * as z from "zod";

const { dir } = createRepository({ "a.txt": "one\n" });
const script = () => reply({ summary: "Fine." });
const text = (kb: number): string => "Ten bytes ".repeat(kb * 100);
const request = (index: number, systemKb: number, sharedKb: number): SessionRequest => ({
  name: `finder-${index}`,
  cwd: dir,
  tier: "finder",
  access: "read-only",
  prompt: { system: text(systemKb), shared: text(sharedKb), task: `Task ${index}.` },
  reply: z.object({ summary: z.string() }),
});

async function printPrice(label: string, work: (runner: Runner) => Promise<unknown>): Promise<void> {
  const api = await startScriptedApi(script, { responseDelayMs: 2000 });
  await work(createRunner({ env: cleanEnvironment(api.env) }));
  console.log(`${label}: ${api.pricedInputKb().toFixed(1)} KB of priced input`);
  await api.close();
}

const eight = Array.from({ length: 8 }, (_, index) => request(index, 48, 2));
await printPrice("One session, empty prompt", (runner) => runner.run(request(0, 0, 0)));
await printPrice("One session, 50 KB", (runner) => runner.run(request(0, 48, 2)));
await printPrice("Eight on 50 KB, runAll", (runner) => runner.runAll(eight));
await printPrice("Eight on 50 KB, started together", (runner) => Promise.all(eight.map(runner.run)));

const api = await startScriptedApi(script);
const env = cleanEnvironment(api.env);
const runner = createRunner({ env });
const schema = JSON.stringify({ type: "object" });
const bare = (kb: number) =>
  execa("claude", ["--print", "--json-schema", schema], { cwd: dir, env, extendEnv: false, input: `${text(kb)}Go.` });

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < 7; round++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[3] ?? Number.NaN;
}

console.log(`Preflight: ${(await medianMs(() => createRunner({ env }).preflight())).toFixed(0)} ms (target 1,000)`);
for (const kb of [1, 1000]) {
  const ratio = (await medianMs(() => runner.run(request(0, 0, kb)))) / (await medianMs(() => bare(kb)));
  console.log(`A one-turn session on ${kb} KB: ${ratio.toFixed(2)} times a bare claude --print`);
}
await api.close();
