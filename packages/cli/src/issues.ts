import { usageError } from "@planwerk/core";
import { footer } from "@planwerk/github";
import { fileIssues, type IssueDraft } from "@planwerk/workflows/filing";
import type { Project, Services } from "@planwerk/workflows/stages";
import { credit } from "./attribution.js";
import type { IssueFlags } from "./flags/issues.js";
import type { Invocation } from "./invocation.js";
import { githubOf } from "./project.js";
import { canAsk, chooseAny } from "./terminal/questions.js";

export type Filer = (drafts: readonly IssueDraft[], models: readonly string[], services: Services) => Promise<unknown>;

/** With `--create-issues`, the way to file. Call it before the analysis: it refuses a run that could not file. */
export async function issueFiler(invocation: Invocation<IssueFlags>, project: Project): Promise<Filer | undefined> {
  const { createIssues, all, issueDedupe } = invocation.flags;
  if (all && !createIssues) throw usageError("cli.bad-flags", "--all files nothing by itself.", "Add --create-issues.");
  if (!createIssues) return undefined;
  if (!all && !canAsk()) {
    throw usageError(
      "cli.needs-terminal",
      "--create-issues needs a person at a terminal to pick.",
      "Add --all to file every one.",
    );
  }
  const target = await githubOf(invocation, project, "--create-issues");
  const choose = async (drafts: readonly IssueDraft[]): Promise<readonly IssueDraft[]> => {
    const choices = drafts.map((value) => ({ value, label: `${value.rank} ${value.title}`.replace(/\s+/g, " ") }));
    return all ? drafts : chooseAny(invocation, `Which of these shall be filed in ${project.name}?`, choices);
  };
  return (drafts, [model], services) => {
    const signed = footer("Drafted by", { ...credit(invocation.command), model });
    return fileIssues(
      drafts,
      { ...target, cwd: project.repository.root, choose, dedupe: issueDedupe, footer: signed },
      services,
    );
  };
}
