import type { Command } from "commander";

export interface IssueFlags {
  createIssues?: boolean;
  all?: boolean;
  issueDedupe?: boolean;
}

export function addIssueFlags(command: Command): Command {
  return command
    .option("--create-issues", "pick results to file as issues")
    .option("--all", "with --create-issues, file every one without asking")
    .option("--no-issue-dedupe", "keep the results that are already filed");
}
