import { type GitHubClient, type ItemRef, type PullRequest, readContents } from "@planwerk/github";
import { KIND as DESCRIPTION } from "../implement/pull-request.js";
import { postedConcerns } from "../pull-work/publish.js";
import type { Ending } from "./deliver.js";
import { heldForPerson } from "./gate.js";

/** What `implement` made of a Sub Issue. */
export interface Candidate {
  issue: ItemRef;
  pull: ItemRef;
  /** The branch that the work is meant for. */
  base: string | undefined;
}

/** What stands on GitHub against a merge, whatever CI says. People have hours to change it while CI runs. */
export async function objectionTo(github: GitHubClient, { issue, pull, base }: Candidate): Promise<Ending | undefined> {
  const current = await github.getPull(pull);
  if (current.state === "merged" && current.base.ref === base) return { state: "delivered", reason: "" };
  const held = (reason: string): Ending => ({ state: "held", reason });
  if (current.base.ref !== base) return held(`Its pull request goes into ${current.base.ref}, not ${base}.`);
  if (!(await isOurs(github, current))) return held(`Its pull request was opened by ${current.author.login}.`);
  if ((await github.getIssue(issue)).state === "closed") return held("It was closed before its merge.");
  return heldForPerson(await postedConcerns(github, pull));
}

/** Anybody can open a pull request from the work branch. Another machine may run `implement` as another writer. */
async function isOurs(github: GitHubClient, pull: PullRequest): Promise<boolean> {
  return pull.isOwn || (readContents(pull.body).kind === DESCRIPTION && github.canWrite(pull, pull.author.login));
}
