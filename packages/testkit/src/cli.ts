import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { type Environment, projectRoot } from "./environment.js";

export const cliPath: string = join(projectRoot, "packages/cli/dist/bin.js");

export interface CliOptions {
  cwd: string;
  /** The child's whole environment. Build it with `cleanEnvironment`. */
  env: Environment;
  input?: string;
  /** Gets each line of stderr as it is written. */
  onLog?(line: string): void;
}

export interface CliResult {
  /** `undefined` when a signal ended the process. */
  code: number | undefined;
  stdout: string;
  stderr: string;
}

/** Runs the built CLI. Await the result, or call `kill` on it first. */
export function runCli(
  args: readonly string[],
  { cwd, env, input = "", onLog }: CliOptions,
): Promise<CliResult> & { kill(signal: NodeJS.Signals): void } {
  const child = execa(process.execPath, [cliPath, ...args], {
    cwd,
    env,
    input,
    extendEnv: false,
    reject: false,
    stripFinalNewline: false,
  });
  if (onLog) createInterface(child.stderr).on("line", onLog);
  const result = child.then(({ exitCode, stdout, stderr }) => ({ code: exitCode, stdout, stderr }));
  return Object.assign(result, { kill: (signal: NodeJS.Signals) => void child.kill(signal) });
}
