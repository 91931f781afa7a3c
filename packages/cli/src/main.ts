import { reportFailure } from "./exit.js";
import { createProgram, expandShorthand } from "./program.js";

export async function main(args: readonly string[]): Promise<void> {
  const cancellation = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => cancellation.abort());
  // A reader such as `head` may close the pipe early, which is no failure of ours.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

  const { signal } = cancellation;
  const program = createProgram(signal);
  try {
    await program.parseAsync(expandShorthand(args), { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error, { verbose: program.opts().verbose, signal });
  }
}
