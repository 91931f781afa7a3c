import {
  findCommit,
  isAncestor,
  leaseLost,
  pushBranch,
  remoteTip,
  resolveCommit,
  WITH_LARGE_FILES,
} from "@planwerk/git";
import * as z from "zod";
import type { Run } from "../runs/run.js";
import { forgetEdits } from "../stages/editing.js";
import type { Place } from "../stages/place.js";
import type { Job } from "./job.js";

/** The commits that this run has pushed or built on. Only these may be replaced on origin. */
const SEEN = "seen-on-origin";

/** Pushes the work branch, replacing nothing that this run has not seen. */
export async function pushWork({ run }: Job, { repository, workspace: { branch } }: Place): Promise<void> {
  const [head, tip] = await Promise.all([
    resolveCommit(repository, `refs/heads/${branch}`),
    remoteTip(repository, branch),
  ]);
  if (tip === head) return;
  if (tip && !seen(run).includes(tip) && !(await isAncestor(repository, tip, head))) throw leaseLost(branch, tip);
  // Noted first, since the push may arrive and the process die.
  remember(run, head);
  await pushBranch(repository, { branch, commit: head, expected: tip });
}

/** Moves to origin's copy of the branch if another machine went on with it, and nothing here would be lost. Says if it did. */
export async function catchUp({ run, remote }: Job, { repository, workspace }: Place): Promise<boolean> {
  const isShared = remote && workspace.mode !== "default-branch";
  const tracking = `refs/remotes/origin/${workspace.branch}`;
  const tip = isShared && (await findCommit(repository, tracking));
  if (!tip || seen(run).includes(tip)) return false;
  const head = await resolveCommit(repository, "HEAD");
  const isAhead = await isAncestor(repository, tip, head);
  // An earlier run may have pushed it, before a fix or a rebase rewrote the branch.
  const wasPushed = async (): Promise<boolean> =>
    seen(run).includes(head) || (await repository.run(["rev-list", "--walk-reflogs", tracking, "--"])).includes(head);
  const losesNothing = isAhead || (await isAncestor(repository, head, tip)) || (await wasPushed());
  // `--keep` refuses to touch a file that has uncommitted edits.
  const move = () => repository.attempt(["reset", "--quiet", "--keep", tip], { env: WITH_LARGE_FILES });
  if (!losesNothing || (!isAhead && !(await move()).ok)) return false;
  remember(run, tip);
  if (!isAhead) forgetEdits(run);
  return !isAhead;
}

function seen(run: Run): string[] {
  return run.recall(SEEN, z.array(z.string())) ?? [];
}

function remember(run: Run, commit: string): void {
  run.keep(SEEN, [...seen(run), commit]);
}
