import { redact } from "@planwerk/core";
import { withScratch } from "@planwerk/core/fs";
import { execa } from "execa";
import { MINIMUM_CLAUDE_VERSION } from "../bounds.js";
import { cancelled, RunnerError } from "../errors.js";
import type { Login } from "./login.js";

const ANSWER_WITHIN_MS = 30_000;

/** Asks Claude Code for its version and its login. Neither question makes a request, so a wrong key passes. */
export async function checkInstallation({ env }: Login): Promise<void> {
  // In an empty directory, no checkout's settings can answer for the user.
  const [version, login] = await withScratch({ env }, (cwd) => {
    const claude = execa({ cwd, env, extendEnv: false, reject: false, stdin: "ignore", timeout: ANSWER_WITHIN_MS });
    // Any key counts as a login, and the question takes half as long as starting a session.
    const status = env.ANTHROPIC_API_KEY?.trim() ? undefined : claude("claude", ["auth", "status"]);
    return Promise.all([claude("claude", ["--version"]), status]);
  });
  if (version.code === "ENOENT") {
    throw new RunnerError("runner.not-installed", "Claude Code is not installed: there is no `claude` on PATH.");
  }
  if (version.signal === "SIGINT" || login?.signal === "SIGINT") throw cancelled();
  const installed = /\d+\.\d+\.\d+/.exec(version.stdout)?.[0];
  if (version.failed || !installed) {
    const said = redact(version.stderr || version.shortMessage || version.stdout);
    throw new RunnerError("runner.not-installed", `The \`claude\` on PATH does not report a version: ${said}`);
  }
  if (installed.localeCompare(MINIMUM_CLAUDE_VERSION, "en", { numeric: true }) < 0) {
    throw new RunnerError("runner.too-old", `Claude Code ${installed} is too old.`);
  }
  if (login?.failed) throw new RunnerError("runner.not-logged-in", "Claude Code is not logged in.");
}
