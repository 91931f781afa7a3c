import { treeAt } from "@planwerk/git";
import { documentPass } from "@planwerk/prompts";
import { documentPlan } from "../document/document.js";
import { beginEdits, settleEdits } from "../stages/editing.js";
import { placeOf } from "../stages/place.js";
import { blockedAt } from "./blocker.js";
import { type Job, modelsOf } from "./job.js";
import { onward } from "./onward.js";
import type { Outcome, State } from "./state.js";

/** Writes the plan into the repository's documentation, as a commit of its own. A matching receipt costs no session. */
export async function recordPlan(job: Job, state: State): Promise<Outcome> {
  const { options, run, services } = job;
  const { plan } = state;
  if (!plan) return { next: "implement" };
  const { repository, workspace } = await placeOf(job, state);
  const base = workspace.base_revision;
  await beginEdits(repository, run);
  const checks = { config: options.checks, credentials: "withhold", passEnv: options.passEnv } as const;
  const how = { checks, rules: treeAt(repository, base), challenge: false, advice: state.advice };
  const { blocker } = await documentPlan(plan, { workspace }, how, services);
  if (blocker) return blockedAt("document", { ...blocker, source: `implement/${blocker.source}` });
  const models = modelsOf(job, documentPass);
  await settleEdits(repository, { base, message: "Record the plan", models, commit: workspace.authority.commit }, run);
  return onward(job, state, { documented: plan.digest });
}
