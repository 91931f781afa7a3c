import { createPublisher, type GitHubClient, type Issue, type RepoRef } from "@planwerk/github";
import { groupBy } from "@planwerk/hygiene";
import type { Services } from "../stages/services.js";
import { type IssueDraft, issueAsKnown, type KnownWork, matchKnown, titleKey } from "./known.js";

export interface FilingOptions {
  github: GitHubClient;
  repository: RepoRef;
  /** Any directory. The session that compares titles starts there and reads nothing. */
  cwd: string;
  /** Picks from the drafts that are not filed yet. */
  choose(drafts: readonly IssueDraft[]): Promise<readonly IssueDraft[]>;
  /** `false` offers every draft, whatever is filed already. */
  dedupe?: boolean;
  /** From `footer` of `@planwerk/github`. */
  footer?: string;
}

/** Files the drafts that a person picks, and tells `onEvent` of each. A run that is repeated files only what is missing. */
export async function fileIssues(
  drafts: readonly IssueDraft[],
  { github, repository, cwd, choose, dedupe = true, footer }: FilingOptions,
  services: Services,
): Promise<{ filed: Issue[]; known: Map<IssueDraft, KnownWork> }> {
  const tell = (message: string): void => services.onEvent?.({ type: "step", message });
  const distinct = [...groupBy(drafts, ({ title }) => titleKey(title)).values()].map(joined);
  const issues = dedupe && distinct.length > 0 ? await github.listIssues(repository) : [];
  const known = await matchKnown(distinct, issues.map(issueAsKnown), cwd, services);
  for (const [draft, { title, standing }] of known) tell(`Left out "${draft.title}". It is ${standing}: ${title}`);

  const fresh = distinct.filter((draft) => !known.has(draft));
  if (fresh.length === 0) tell("There is no issue to file.");
  const publisher = createPublisher(github);
  const filed: Issue[] = [];
  for (const { title, body } of fresh.length > 0 ? await choose(fresh) : []) {
    const issue = await publisher.createIssue(repository, { title, body, footer });
    filed.push(issue);
    tell(`Filed ${issue.url}: ${issue.title}`);
  }
  return { filed, known };
}

/** Drafts with one title become one issue, since the next run could not tell two apart. */
function joined(drafts: [IssueDraft, ...IssueDraft[]]): IssueDraft {
  return { ...drafts[0], body: [...new Set(drafts.map(({ body }) => body))].join("\n\n") };
}
