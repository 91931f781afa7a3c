import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives a test run one temporary folder of its own, so that nothing a test leaves behind outlives the run. */
export default function setup(): () => void {
  const folder = mkdtempSync(join(tmpdir(), "planwerk-test-"));
  process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
