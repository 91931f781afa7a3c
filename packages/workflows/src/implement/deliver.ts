import { commitsBetween, resolveCommit } from "@planwerk/git";
import { completeBody, type PullRequest, readContents, verbatim } from "@planwerk/github";
import { conclude } from "./conclude.js";
import { withEvidenceChecked } from "./criteria.js";
import { type Job, placeOf, treeOf, withChange } from "./job.js";
import { pullRequestMarkdown } from "./markdown.js";
import { postOf, postReport } from "./posted.js";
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

const MARKER = "implement-pull";

/** Opens the draft, or brings the description of the branch's open pull request up to date. */
export async function openPullRequest(job: Job, state: State): Promise<Outcome> {
  const { remote } = job;
  const { workspace, report } = state;
  if (!remote || !workspace || !report) return { next: "report" };
  const { issue } = remote.context;
  const text = pullRequestMarkdown(conclude(job, state));
  const description = {
    ...postOf(job, state, "Implemented by"),
    body: [text, verbatim(`Closes #${issue.number}`)],
    data: { [MARKER]: { version: 1, commit: state.head } },
  };
  const pull = await remote.publisher.createPull(issue, {
    ...description,
    title: report.title,
    head: workspace.branch,
    base: workspace.base_branch,
  });
  const { body } = await completeBody(remote.github, pull);
  const described = readContents(body).data[MARKER] as { commit?: string } | undefined;
  if (described?.commit !== state.head) {
    // A description that somebody else wrote is theirs.
    if (described && pull.isOwn) await remote.publisher.updatePull(pull, { ...description, replacing: body });
    else await remote.publisher.comment(pull, MARKER, { ...description, body: text });
  }
  return { next: afterDelivery(job), update: { pull_request: referenceTo(pull) } };
}

export async function report(job: Job, state: State): Promise<Outcome> {
  await postReport(job, state);
  return { next: null };
}

function afterDelivery({ options }: Job): StageName {
  return options.capture ? "capture" : "report";
}

function referenceTo({ host, owner, repo, number, url }: PullRequest): State["pull_request"] {
  return { host, owner, repo, number, url };
}
