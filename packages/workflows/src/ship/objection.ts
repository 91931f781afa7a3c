import { type GitHubClient, type PullRequest, readContents } from "@planwerk/github";
import { KIND as DESCRIPTION } from "../implement/pull-request.js";
import { postedConcerns } from "../pull-work/publish.js";
import { isDerived } from "../pull-work/pushes.js";
import { short } from "../stages/markdown.js";
import { heldForPerson } from "./gate.js";
import { DELIVERED, type Ending, failed, held, type Landing } from "./landing.js";

/** What stands on GitHub against a merge, whatever CI says. People have hours to change it while CI runs. */
export async function objectionTo(landing: Landing): Promise<Ending | undefined> {
  const { github, issue, pull, base } = landing;
  const current = await github.getPull(pull);
  if (current.base.ref !== base.branch)
    return held(`Its pull request goes into ${current.base.ref}, not ${base.branch}.`);
  if (current.state !== "open") return current.state === "merged" ? DELIVERED : failed("Its pull request was closed.");
  if (!(await isOurs(github, current))) return held(`Its pull request was opened by ${current.author.login}.`);
  if ((await github.getIssue(issue)).state === "closed") return held("It was closed before its merge.");
  return heldForPerson(await postedConcerns(github, pull));
}

/** Green CI is no review, so a head with somebody else's commit is not merged. */
export async function foreignHead(
  { pull, reviewed, services }: Pick<Landing, "pull" | "reviewed" | "services">,
  head: string,
): Promise<Ending | undefined> {
  if (await isDerived(pull, { head, origin: reviewed }, services)) return undefined;
  const problem = `Its branch, at ${short(head)}, has had a push that was not reviewed.`;
  return held(`${problem} Run ship again to have that reviewed, or merge it by hand.`);
}

/** Anybody can open a pull request from the work branch. Another machine may run `implement` as another writer. */
async function isOurs(github: GitHubClient, pull: PullRequest): Promise<boolean> {
  return pull.isOwn || (readContents(pull.body).kind === DESCRIPTION && github.canWrite(pull, pull.author.login));
}
