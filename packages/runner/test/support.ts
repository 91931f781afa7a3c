import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createRunner, RunnerError, type SessionEvent } from "@planwerk/runner";
import { cleanEnvironment, createRepository, systemPath, temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { startScriptedApi } from "@planwerk/testkit/api";
import { expect, onTestFinished } from "vitest";
import * as z from "zod";

export const Review = z.object({ findings: z.array(z.object({ title: z.string().min(1) })), summary: z.string() });
export const clean = { findings: [], summary: "Fine." };
export const oneFinding = { findings: [{ title: "Off by one" }], summary: "One bug." };

/** A runner on the real `claude`, a scripted API and a small repository. */
export async function setUp(script, { files = {}, env: extra = {}, api: apiOptions = {}, ...options } = {}) {
  const api = await startScriptedApi(script, apiOptions);
  onTestFinished(api.close);
  const repository = createRepository({ "a.txt": "one\n", ...files });
  const env = cleanEnvironment(api.env, extra);
  const runner = createRunner({ env, ...options });
  const events: SessionEvent[] = [];
  const request = (overrides = {}) => ({
    name: "review",
    cwd: repository.dir,
    tier: "main",
    access: "read-only",
    prompt: { task: "Review it." },
    reply: Review,
    onEvent: (event) => events.push(event),
    ...overrides,
  });
  return { api, repository, env, runner, events, request, run: (overrides?) => runner.run(request(overrides)) };
}

export async function failureOf(promise: Promise<unknown>): Promise<RunnerError> {
  const error = await promise.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(RunnerError);
  return error;
}

/** A `PATH` whose `claude` is a shell script. `$REAL` is the real one, which also answers the preflight. */
export function wrappedClaude(body: string, { preflight = false } = {}) {
  const bin = temporaryDirectory();
  const real = join(cleanEnvironment().PATH.split(delimiter)[0], "claude");
  const passOn = preflight ? "" : '[ "$1" = --print ] || exec "$REAL" "$@"';
  writeFiles(bin, { claude: `#!/bin/sh\nREAL='${real}'\n${passOn}\n${body}\n` });
  chmodSync(join(bin, "claude"), 0o755);
  return { PATH: [bin, systemPath].join(delimiter) };
}
