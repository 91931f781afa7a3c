import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PlanwerkError } from "@planwerk/core";
import { ifExists } from "@planwerk/core/fs";
import { NO_HOOKS } from "./commit.js";
import type { Repository } from "./repository.js";

/** Does the job of Git LFS's pre-push hook. Without it, a pushed commit would point to files that only this disk has. */
export async function uploadLargeFiles(repository: Repository, remote: string, commit: string): Promise<void> {
  const storage = (await repository.attempt(["config", "--get", "lfs.storage"])).stdout.trim() || "lfs";
  const objects = await ifExists(readdir(join(resolve(repository.commonDir, storage), "objects")));
  if (!objects?.length) return;
  const { ok, stderr } = await repository.attempt([...NO_HOOKS, "lfs", "push", "--", remote, commit]);
  if (ok) return;
  throw new PlanwerkError("git.lfs-failed", `Nothing was pushed, because the Git LFS upload failed: ${stderr}`, {
    hint: `The commits are kept in ${repository.root}. Make \`git lfs push\` work there, then run the command again.`,
  });
}
