import { completeBody, readContents, verbatim } from "@planwerk/github";
import * as z from "zod";
import { conclude } from "./conclude.js";
import type { Job } from "./job.js";
import { pullRequestMarkdown } from "./markdown.js";
import { postOf } from "./posted.js";
import type { State } from "./state.js";

const KIND = "implement-pull";

/** The hidden data of a description: what it reports on. */
const Described = z.object({ version: z.literal(1), commit: z.string(), status: z.string() });

/**
 * Makes the branch's pull request say what was measured on the pushed commit. A finished run opens a draft if there is
 * none. A stopped run never opens one, but must not leave an earlier verdict standing over the work that it has pushed.
 */
export async function publishPull(job: Job, state: State): Promise<State["pull_request"]> {
  const { remote } = job;
  const { workspace, report, head, stop } = state;
  if (!remote || !workspace) return null;
  const { github, publisher, context } = remote;
  const result = conclude(job, state);
  const text = pullRequestMarkdown(result);
  const description = {
    ...postOf(job, state, "Implemented by"),
    body: [text, verbatim(`Closes #${context.issue.number}`)],
    data: { [KIND]: { version: 1, commit: head, status: result.status } },
  };
  const ends = { head: workspace.branch, base: workspace.base_branch };
  const pull =
    report && !stop
      ? await publisher.createPull(context.issue, { ...description, ...ends, title: report.title })
      : (await github.findPulls(context.issue, workspace.branch)).find((one) => one.state === "open");
  if (!pull) return null;

  const { body } = await completeBody(github, pull);
  const described = Described.safeParse(readContents(body).data[KIND]).data;
  if (described?.commit !== head || described?.status !== result.status) {
    // A description that somebody else wrote is theirs.
    if (described && pull.isOwn) await publisher.updatePull(pull, { ...description, replacing: body });
    else await publisher.comment(pull, KIND, { ...description, body: text });
  }
  const { host, owner, repo, number, url } = pull;
  return { host, owner, repo, number, url };
}
