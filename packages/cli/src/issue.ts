import type { GitHubClient } from "@planwerk/github";
import { type IssueContext, readIssueContext } from "@planwerk/workflows/issue";
import type { LocalFlags } from "./flags/local.js";
import { namedIssue } from "./github.js";
import type { Invocation } from "./invocation.js";
import { type OpenProject, withProject } from "./project.js";
import { surroundings } from "./services.js";

export interface OpenIssue extends OpenProject {
  context: IssueContext;
  github: GitHubClient;
}

/** Runs `work` on an issue, read whole with its neighbourhood, and on its repository. */
export async function withIssue<T>(
  invocation: Invocation<LocalFlags>,
  { issue, needsModel }: { issue: string; needsModel: boolean },
  work: (opened: OpenIssue) => Promise<T>,
): Promise<T> {
  const { reference, github } = await namedIssue(invocation, issue);
  const context = await readIssueContext(github, reference, surroundings(invocation));
  const target = { repository: reference, github, needsModel };
  return withProject(invocation, target, (opened) => work({ ...opened, context, github }));
}
