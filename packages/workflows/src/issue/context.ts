import { digest } from "@planwerk/core/fs";
import {
  completeBody,
  formatItem,
  type GitHubClient,
  type ItemRef,
  isGitHubError,
  type Neighbourhood,
  type RelatedIssue,
  withoutFooter,
} from "@planwerk/github";
import type { Surroundings } from "../stages/services.js";
import { warnTo } from "../stages/survivable.js";

export type IssueReader = Pick<
  GitHubClient,
  "getIssue" | "getNeighbourhood" | "listComments" | "listEditors" | "canWrite"
>;

/** An issue and those around it, each with its whole body. */
export interface IssueContext extends Neighbourhood {
  /** Neighbours whose body continues in a comment that is missing. Theirs is only the first part. */
  incomplete: RelatedIssue[];
}

/** A part missing from the issue's own body is an error. Trouble with its neighbours is a warning. */
export async function readIssueContext(
  github: IssueReader,
  reference: ItemRef,
  surroundings: Surroundings = {},
): Promise<IssueContext> {
  const warn = warnTo(surroundings);
  const found = await neighbourhoodOf(github, reference, warn);
  const issue = await completeBody(github, found.issue);
  const incomplete: RelatedIssue[] = [];
  const whole = (neighbour: RelatedIssue): Promise<RelatedIssue> =>
    completeBody(github, neighbour).catch((error) => {
      if (error.code !== "github.missing-part") throw error;
      warn(error.message);
      incomplete.push(neighbour);
      return neighbour;
    });
  return {
    issue,
    parent: found.parent && (await whole(found.parent)),
    siblings: await Promise.all(found.siblings.map(whole)),
    children: await Promise.all(found.children.map(whole)),
    supports: found.supports,
    incomplete,
  };
}

/** Changes when what the issue asks for does. Line endings, the footer and ticked boxes do not count. */
export function issueDigest({ title, body }: { title: string; body: string }): string {
  const text = withoutFooter(body.replace(/\r\n?/g, "\n")).replace(/^([ \t]*(?:[-*+]|\d+[.)]) +)\[x\]/gim, "$1[ ]");
  return digest(`${title.trim()}\n${text.trim()}`);
}

/** What a model's prose about the issue may link to: its neighbourhood, and whatever its author linked to. */
export function knownReferences({ issue, parent, siblings, children }: IssueContext): ItemRef[] {
  const family = [issue, ...(parent ? [parent] : []), ...siblings, ...children];
  const mentions = issue.body.matchAll(/(?<![\w&./-])(?:([\w.-]+)\/([\w.-]+))?#(\d+)\b/g);
  return [
    ...family.flatMap((one) => [one, ...one.blockedBy, ...one.blocking, ...one.pulls]),
    ...[...mentions].map(([, owner = issue.owner, repo = issue.repo, number]) => ({
      host: issue.host,
      owner,
      repo,
      number: Number(number),
    })),
  ];
}

async function neighbourhoodOf(
  github: IssueReader,
  reference: ItemRef,
  warn: (message: string) => void,
): Promise<Neighbourhood> {
  try {
    return await github.getNeighbourhood(reference);
  } catch (error) {
    if (!isGitHubError(error) || error.kind === "cancelled") throw error;
    const issue = { ...(await github.getIssue(reference)), blockedBy: [], blocking: [], pulls: [] };
    warn(`${formatItem(issue)} is read alone, because its related issues could not be: ${error.message}`);
    return { issue, parent: null, siblings: [], children: [], supports: { subIssues: false, dependencies: false } };
  }
}
