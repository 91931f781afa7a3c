import { randomUUID } from "node:crypto";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PlanwerkError } from "@planwerk/core";

/**
 * Lets one run at a time work in a folder. A run announces itself and then looks for others, so two that start together
 * may both give way but never both go on. The mark of a process that was killed holds nobody up.
 */
export async function withLock<T>(folder: string, job: string, work: () => Promise<T>): Promise<T> {
  const own = `.lock-${process.pid}-${randomUUID()}`;
  await writeFile(join(folder, own), "", { mode: 0o600, flag: "wx" });
  try {
    for (const name of await readdir(folder)) {
      const pid = Number(/^\.lock-(\d+)-/.exec(name)?.[1]);
      if (!pid || name === own) continue;
      if (isRunning(pid)) {
        throw new PlanwerkError("brain.busy", `Another ${job} (process ${pid}) is at work in ${folder}.`, {
          hint: `Wait for it to end. If there is none, remove ${name} from that folder.`,
        });
      }
      await rm(join(folder, name), { force: true });
    }
    return await work();
  } finally {
    await rm(join(folder, own), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
