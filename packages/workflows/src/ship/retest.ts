import { equipWorkspace, type Verification, verifyChange } from "@planwerk/checks";
import { isAncestor, temporaryWorktree, WITH_LARGE_FILES } from "@planwerk/git";
import type { PullTarget } from "../pull-work/target.js";
import { checkSettings, describeFailures } from "../pull-work/verify.js";
import { type Ending, failed, held, type Landing, type Proof } from "./landing.js";
import { prove } from "./prove.js";

/**
 * Tests a green head together with what has landed on its base since. Two changes can merge cleanly and still break
 * each other. If the local checks cannot vouch for the merge, the branch is rebased and goes through CI again.
 */
export async function retest(landing: Landing, proof: Proof, target: PullTarget): Promise<Proof | Ending> {
  const { source, baseTip, pull } = target;
  const verification = landing.hasLocalChecks ? await verifyMerge(landing, target) : undefined;
  const renewed = { ...proof, testedWith: baseTip };
  if (verification?.route === "ready") return renewed;
  if (!(await isAncestor(source, baseTip, pull.head.sha))) return prove(landing, { isBehind: true });

  const lead = `With what has landed on ${pull.base.ref}, it fails local checks:`;
  const broken = describeFailures(lead, verification?.related_failures ?? []);
  if (broken) return failed(broken);
  return proof.ci.state === "green" ? renewed : held(`Nothing has tested it with what has landed on ${pull.base.ref}.`);
}

/** Resolves to nothing if the two conflict. */
async function verifyMerge(
  { options, services }: Landing,
  { source, baseTip, pull }: PullTarget,
): Promise<Verification | undefined> {
  services.onEvent?.({ type: "step", message: `Checking it with what has landed on ${pull.base.ref}` });
  const { repository, dispose } = await temporaryWorktree(source, pull.head.sha);
  try {
    const flags = ["--quiet", "--ff", "--no-edit", "--no-gpg-sign", "--no-verify-signatures", "--no-rerere-autoupdate"];
    const merge = ["-c", "core.hooksPath=/dev/null", "merge", ...flags, baseTip];
    if (!(await repository.attempt(merge, { env: WITH_LARGE_FILES })).ok) return undefined;
    const settings = checkSettings(options.implement ?? {}, services);
    const path = repository.root;
    const { problem } = await equipWorkspace({ mode: "worktree", repository: source.root, path }, settings);
    if (problem) services.onEvent?.({ type: "warning", message: `The dependencies may be incomplete: ${problem}` });
    return await verifyChange({
      ...source.options,
      ...settings,
      directory: path,
      base: baseTip,
      source: "ship/retest",
    });
  } finally {
    await dispose();
  }
}
