import { resolve } from "node:path";
import type { Environment } from "@planwerk/core/fs";
import type { Command } from "commander";
import { EXIT, type ExitCode } from "./exit.js";
import type { GlobalFlags } from "./flags/global.js";
import { createProgress, type Progress } from "./terminal/progress.js";

/** One run of one command. */
export interface Invocation<Flags = unknown> {
  /** The command's name, such as `review`. */
  command: string;
  /** The positional arguments. */
  args: string[];
  flags: Flags & GlobalFlags;
  /** Where the command was typed, or what `-C` names. Relative paths start here. */
  cwd: string;
  env: Environment;
  signal: AbortSignal;
  progress: Progress;
  /** Writes a result to stdout, ending it with one newline. */
  print(text: string): void;
  printJson(value: unknown): void;
}

export type Handler<Flags> = (invocation: Invocation<Flags>) => Promise<ExitCode> | Promise<void>;

/** Turns a handler into what commander's `action` takes. */
export type Action = <Flags>(handler: Handler<Flags>) => (this: Command) => Promise<void>;

export function actionFor(signal: AbortSignal): Action {
  return <Flags>(handler: Handler<Flags>) =>
    async function run(this: Command): Promise<void> {
      const flags = this.optsWithGlobals<Flags & GlobalFlags>();
      const progress = createProgress(flags, process.env);
      const print = (text: string): void => {
        progress.clear();
        process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
      };
      try {
        const code = await handler({
          command: this.name(),
          args: this.args,
          flags,
          cwd: resolve(flags.C ?? "."),
          env: process.env,
          signal,
          progress,
          print,
          printJson: (value) => print(JSON.stringify(value, null, 2)),
        });
        signal.throwIfAborted();
        process.exitCode = code ?? EXIT.done;
      } finally {
        progress.end();
      }
    };
}
