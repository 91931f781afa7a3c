import { createPublisher, type GitHubClient, isGitHubError } from "@planwerk/github";
import type { Change } from "../../stages/change.js";
import { readChange } from "../../stages/read-change.js";
import type { Surroundings } from "../../stages/services.js";
import type { Review } from "../result.js";
import { type FindingThread, linkThreads, pullOf, readFindingThreads, readSummary } from "./history.js";
import { KIND } from "./stored.js";
import { type SummaryOptions, summaryPost } from "./summary.js";
import { closeThreads, openThreads } from "./threads.js";
import { deleteTwins } from "./twins.js";

export interface PostOptions extends SummaryOptions, Pick<Surroundings, "onEvent"> {
  github: GitHubClient;
  /** Also opens a thread on the lines of each new finding. */
  inline?: boolean;
  /** The globs that the review left out. */
  ignore?: readonly string[];
}

export type PostOutcome =
  | { status: "posted"; url: string; opened: number; resolved: number }
  /** The branch has moved on, and its new head has been reviewed. */
  | { status: "superseded" }
  /** The token may not write. `hint` names the permission. */
  | { status: "forbidden"; hint: string };

/**
 * Posts a review of a pull request. The summary goes first and holds every finding, so a run that dies later loses
 * nothing, and the next one opens and resolves the threads that are still missing.
 */
export async function postReview(
  change: Change,
  review: Review,
  { github, inline, ignore, onEvent, ...view }: PostOptions,
): Promise<PostOutcome> {
  const pull = pullOf(change);
  const sha = change.head;
  const publisher = createPublisher(github);
  // A review takes minutes, and people and other runs do not wait for it.
  const [now, threads] = await Promise.all([github.getPull(pull), readFindingThreads(github, pull)]);
  const headMoved = now.head.sha !== sha;
  if (headMoved && (await readSummary(github, pull))?.data.commit_sha === now.head.sha) return { status: "superseded" };

  try {
    const { url } = await publisher.comment(
      pull,
      KIND.summary,
      summaryPost(github, pull, review, { ...view, headMoved }),
    );
    const warn = (message: string) => onEvent?.({ type: "warning", message });
    const footer = view.attribution && `---\n\n_${view.attribution}_`;
    const posting = { github, publisher, pull, sha, summaryUrl: url, footer, warn };

    const fixed = review.follow_up?.fixed ?? [];
    const isOpen = ({ thread }: FindingThread): boolean => !fixed.some((entry) => entry.thread === thread.id);
    const before = threads.filter(isOpen);
    const shown = new Set(view.shown ?? review.findings);
    const unposted = linkThreads(before, review.findings)
      .linked.filter(({ finding, thread }) => !thread && shown.has(finding))
      .map(({ finding }) => finding);
    const isWanted = inline && unposted.length > 0;
    const opened = isWanted ? await openThreads(posting, unposted, (await readChange(change, ignore)).diff) : 0;
    const after = opened > 0 ? (await readFindingThreads(github, pull)).filter(isOpen) : before;
    await deleteTwins(github, { before, after, findings: unposted });
    return { status: "posted", url, opened, resolved: headMoved ? 0 : await closeThreads(posting, fixed, threads) };
  } catch (error) {
    if (!isGitHubError(error, "github.forbidden")) throw error;
    return { status: "forbidden", hint: error.hint };
  }
}
