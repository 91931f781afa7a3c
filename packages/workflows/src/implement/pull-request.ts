import { completeBody, findPost, readContents, verbatim } from "@planwerk/github";
import * as z from "zod";
import { conclude } from "./conclude.js";
import type { Job } from "./job.js";
import { pullRequestMarkdown } from "./markdown.js";
import { postOf } from "./posted.js";
import type { State } from "./state.js";

export const KIND = "implement-pull";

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
    kind: KIND,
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
  const { kind, data, isEdited } = readContents(body);
  const described = Described.safeParse(data[KIND]).data;
  const isCurrent = described?.commit === head && described?.status === result.status;
  // A description that somebody else wrote or edited is theirs.
  const isOurs = pull.isOwn && kind === KIND && !isEdited;
  if (isOurs) await publisher.updatePull(pull, { ...description, replacing: body });
  // Once a comment carries the verdict, it has to stay true as well.
  if ((!isCurrent && !isOurs) || (await findPost(github, pull, KIND, { from: "writers" }))) {
    const preface = `This is the result for ${head}. It holds over any status that the description gives.`;
    await publisher.comment(pull, KIND, { ...description, body: [verbatim(preface), text] });
  }
  const { host, owner, repo, number, url } = pull;
  return { host, owner, repo, number, url };
}
