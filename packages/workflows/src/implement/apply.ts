import { applyPass } from "@planwerk/prompts";
import * as z from "zod";
import { claimOfSession } from "../stages/challenge.js";
import type { Concern } from "../stages/concerns.js";
import { beginEdits, runEditing, settleEdits } from "../stages/editing.js";
import { placeOf } from "../stages/place.js";
import { blockedAt } from "./blocker.js";
import type { Job } from "./job.js";
import { watchLitter } from "./litter.js";
import { onward } from "./onward.js";
import { treeOf, withEditingSite } from "./place.js";
import type { Fix } from "./result.js";
import type { Outcome, State } from "./state.js";

/** One session acts on the last round's safe findings, and the program folds its edits into their commits. */
export async function applyFixes(job: Job, state: State): Promise<Outcome> {
  const { run, services, subject } = job;
  const round = state.rounds.at(-1);
  if (!round) return onward(job, state);
  const place = await placeOf(job, state);
  const { repository, workspace } = place;
  const { head, foreign } = await beginEdits(repository, run);
  const Before = z.object({ head: z.string(), tree: z.string() });
  const before = await run.once("before", Before, async () => ({ head, tree: await treeOf(job, state) }));
  const editedLitter = await watchLitter(job, state, place);

  const { reply, model } = await withEditingSite(job, place, (guidance, site) => {
    const items = round.fixes.filter(({ status }) => status === "pending");
    const about = { instructions: subject.instructions, base: workspace.base_revision, advice: state.advice };
    const input = { ...about, items, simplifying: round.kind === "simplify", foreign, guidance };
    return runEditing({ pass: applyPass, input, site }, repository, run, services);
  });
  const also = await editedLitter();
  await settleEdits(repository, { base: workspace.base_revision, also, commit: workspace.authority.commit }, run);

  const hasChanged = (await treeOf(job, state)) !== before.tree;
  const isStopped = reply.status !== "DONE" && reply.status !== "DONE_WITH_CONCERNS";
  const fixes = round.fixes.map((fix): Fix => {
    if (fix.status !== "pending") return fix;
    const { applied, note = "The session gave no account of it." } = reply.items.find(({ id }) => id === fix.id) ?? {};
    if (applied && hasChanged) return { ...fix, status: "applied", note };
    return isStopped
      ? fix
      : { ...fix, status: "skipped", note: applied ? "Said to be applied, but no file changed." : note };
  });
  const concerns = reply.concerns.map((message): Concern => ({ needs: "person", kind: "session", message }));
  const update = {
    rounds: [
      ...state.rounds.slice(0, -1),
      { ...round, fixes, since: round.since ?? (hasChanged ? before.head : undefined) },
    ],
    concerns: [...state.concerns, ...concerns],
    models: hasChanged ? [...new Set([...state.models, model])] : state.models,
  };
  return fixes.some(({ status }) => status === "pending")
    ? blockedAt("apply", claimOfSession("implement/apply", reply), reply.status, update)
    : onward(job, state, update);
}
