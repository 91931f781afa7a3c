import { execFile } from "node:child_process";
import { promisify } from "node:util";

// Linux starts a child's `maxRSS` at its parent's, so the kernel's own mark for the process is taken where there is one.
const REPORT = `import { existsSync, readFileSync } from "node:fs";
process.on("exit", () => {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  console.error("peak", /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
});`;

/** Runs Node with these arguments, and returns the most memory that it held. */
export async function peakMegabytes(args: string[], env: Record<string, string>): Promise<number> {
  const hook = `--import=data:text/javascript,${encodeURIComponent(REPORT)}`;
  const { stderr } = await promisify(execFile)(process.execPath, [hook, ...args], { env });
  return Number(/^peak (\d+)$/m.exec(stderr)?.[1]) / 1024;
}
