import { commitsBetween, resolveCommit } from "@planwerk/git";
import { placeOf } from "../stages/place.js";
import { withEvidenceChecked } from "./criteria.js";
import type { Job } from "./job.js";
import { treeOf, withChange } from "./place.js";
import { postReport } from "./posted.js";
import { publishPull } from "./pull-request.js";
import { pushWork } from "./remote-branch.js";
import type { Outcome, StageName, State } from "./state.js";

/** Publishes the branch, if the run may. Only the tree that was checked is ever delivered. */
export async function push(job: Job, state: State): Promise<Outcome> {
  if (state.checked_tree !== (await treeOf(job, state))) return { next: "check" };
  const place = await placeOf(job, state);
  const { authority } = place.workspace;
  if (authority.push) await pushWork(job, place);
  const update = { ...(await survey(job, state)), pushed: authority.push };
  return { next: authority.open_pull_request ? "pull-request" : afterDelivery(job), update };
}

/** What the branch holds, for a report. */
export async function survey(job: Job, state: State): Promise<Pick<State, "head" | "commits" | "criteria">> {
  const { repository, workspace } = await placeOf(job, state);
  const head = await resolveCommit(repository, "HEAD");
  const commits = (await commitsBetween(repository, workspace.base_revision, head)).map(({ sha, subject }) => ({
    sha,
    subject,
  }));
  return {
    head,
    commits,
    criteria: await withChange(job, state, (change) => withEvidenceChecked(state.criteria, change)),
  };
}

export async function openPullRequest(job: Job, state: State): Promise<Outcome> {
  return { next: afterDelivery(job), update: { pull_request: await publishPull(job, state) } };
}

export async function report(job: Job, state: State): Promise<Outcome> {
  await postReport(job, state);
  return { next: null };
}

function afterDelivery({ options }: Job): StageName {
  return options.capture ? "capture" : "report";
}
