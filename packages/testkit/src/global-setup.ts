import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

/** Gives a test run one temporary folder of its own, so that nothing a test leaves behind outlives the run. */
export default function setup(): () => Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "planwerk-test-"));
  process.env.TMPDIR = folder;
  // Node's own removal is several times slower, and while `rmSync` blocks, vitest cannot hear that its workers stopped.
  return async () => void (await execa("rm", ["-rf", folder], { reject: false, stderr: "inherit" }));
}
