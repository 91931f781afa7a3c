import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { runCommandBatch } from "@planwerk/checks";
import { cleanEnvironment, temporaryDirectory } from "@planwerk/testkit";
import { expect, test, vi } from "vitest";

const cwd = temporaryDirectory();
const script = (code, more = {}) => ({
  id: "a check",
  command: "node",
  args: ["-e", code],
  cwd,
  timeout_ms: 60_000,
  output_limit_bytes: 2 ** 27,
  ...more,
});
const run = (requests, more = {}) =>
  runCommandBatch(requests, { env: cleanEnvironment(), logDirectory: temporaryDirectory(), ...more });

test("results keep their order, and a log keeps both streams in the order written", async () => {
  const [slow, quick] = await run(
    [script("console.log(1); console.error(2); console.log(3); setTimeout(() => process.exit(4), 200)"), script("")],
    { concurrency: 2 },
  );
  expect(slow).toMatchObject({ status: "failed", exit_code: 4, tail: "1\n2\n3" });
  expect(quick.status).toBe("passed");
  expect(statSync(slow.log).mode & 0o777).toBe(0o600);
});

test("no more commands run at once than the bound allows", async () => {
  let [running, most] = [0, 0];
  const onStart = () => {
    most = Math.max(most, ++running);
  };
  await run(Array(5).fill(script("", { command: "true" })), { concurrency: 2, onStart, onEnd: () => running-- });
  expect(most).toBe(2);
});

test("arguments stay text, and there is no input to wait for", async () => {
  const args = ["-e", "console.log(process.argv[1], fs.readFileSync(0).length)", "$(touch x); *"];
  expect((await run([script("", { args })]))[0].tail).toBe("$(touch x); * 0");
});

test("a green command that prints 50 MB passes, and its output is on disk", async () => {
  const [result] = await run([script("fs.writeFileSync(1, 'ok\\n'.repeat(17e6))")]);
  expect(result).toMatchObject({ status: "passed", output_bytes: 51e6 });
  expect(result.tail.length).toBeLessThan(200);
});

test.each([
  ["timed-out", script("process.on('SIGTERM', () => process.exit(0)); setInterval(() => {}, 99)", { timeout_ms: 300 })],
  ["truncated", script("console.log('x'.repeat(2000))", { output_limit_bytes: 1000 })],
  ["truncated", script("setInterval(() => console.log('x'.repeat(2000)), 5)", { output_limit_bytes: 1000 })],
  ["killed", script("process.kill(process.pid, 'SIGKILL')")],
  ["not-started", script("", { command: "no-such-program" })],
  ["not-started", script("", { cwd: join(cwd, "nowhere") })],
])("a command that is %s does not pass", async (status, request) => {
  expect((await run([request]))[0].status).toBe(status);
});

test("cancelling ends the command and what it started, and starts no other", async () => {
  const controller = new AbortController();
  const marker = join(temporaryDirectory(), "pid");
  const parent = `fs.writeFileSync("${marker}", String(child_process.spawn("sleep", ["600"]).pid))`;
  const batch = run([script(parent), script("")], { signal: controller.signal });
  await vi.waitUntil(() => existsSync(marker) && readFileSync(marker, "utf8"), { timeout: 60_000 });
  controller.abort();
  expect((await batch).map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
  const pid = Number(readFileSync(marker, "utf8"));
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), { timeout: 60_000 });
});
