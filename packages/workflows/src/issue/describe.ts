import { redactDeep } from "@planwerk/core";
import { type ItemRef, readContents, readPosts } from "@planwerk/github";
import {
  bullets,
  type IssueView,
  issueBlock,
  neighbourhoodBlock,
  section,
  sections,
  untrusted,
} from "@planwerk/prompts";
import type { Surroundings } from "../stages/services.js";
import { type IssueReader, readIssueContext } from "./context.js";
import { issueVersion } from "./file.js";
import { parseIssue } from "./parse.js";
import { issueView } from "./view.js";

export interface IssueDescription extends IssueView {
  url: string;
  state: string;
  depth: string;
  version: string;
  comments: { author: string; can_write: boolean; body: string }[];
}

const CONTINUATION = "<!-- planwerk-agent:continuation ";

/** An issue whole, with its comments and its neighbourhood, redacted. */
export async function describeIssue(
  github: IssueReader,
  reference: ItemRef,
  surroundings: Surroundings = {},
): Promise<IssueDescription> {
  const context = await readIssueContext(github, reference, surroundings);
  const { issue } = context;
  const all = await github.listComments(issue);
  const posts = await readPosts(github, issue, { from: "writers", comments: all });
  const comments = await Promise.all(
    all
      .filter(({ body }) => !body.startsWith(CONTINUATION))
      .map(async ({ id, author, isOwn, body }) => ({
        author: author.login,
        can_write: isOwn || (await github.canWrite(issue, author.login)),
        body: (posts.find(({ comment }) => comment.id === id) ?? readContents(body)).body,
      })),
  );
  const facts = {
    url: issue.url,
    state: issue.state,
    depth: parseIssue(issue.body).depth,
    version: issueVersion(issue),
  };
  return redactDeep({ ...issueView(context, surroundings), ...facts, comments });
}

/** For a model to read, so other people's text is fenced as it is in a prompt. */
export function issueMarkdown(issue: IssueDescription): string {
  const comments = issue.comments.map(({ author, can_write, body }) =>
    sections(`### ${author} (${can_write ? "has" : "no"} write access)`, untrusted("comment", body)),
  );
  return sections(
    bullets([`Address: ${issue.url}`, `State: ${issue.state}`, `Depth: ${issue.depth}`, `Version: ${issue.version}`]),
    issueBlock(issue),
    section("Comments", ...comments),
    neighbourhoodBlock(issue),
  );
}
