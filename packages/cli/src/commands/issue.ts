import { resolve } from "node:path";
import { messageOf, usageError } from "@planwerk/core";
import { writePrivateFile } from "@planwerk/core/fs";
import { formatItem, type ItemRef, parseIssueRef, parseRepoRef } from "@planwerk/github";
import {
  commentOnIssue,
  describeIssue,
  fileIssue,
  ISSUE_DEPTHS,
  ISSUE_VERBS,
  type IssueDepth,
  type IssueVerb,
  issueMarkdown,
  linkIssue,
  lintIssue,
  type PublishedIssue,
  readTitled,
  rewriteIssue,
  writeTitled,
} from "@planwerk/workflows/issue";
import { type Command, Option } from "commander";
import { credit } from "../attribution.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { modelId, oneOf, repeatable, text } from "../flags/values.js";
import { githubFor, namedIssue, referenceContext } from "../github.js";
import { readInput } from "../input.js";
import type { Action, Invocation } from "../invocation.js";
import { printResult } from "../result.js";
import { surroundings } from "../services.js";

const ISSUE = "a URL, owner/repo#N or N";
const FILE = "Markdown: a line `# Title`, then the body; - is stdin";

export function define(command: Command, action: Action): void {
  const subcommand = (name: string, description: string): Command =>
    addFormatFlag(command.command(name).description(description), ["text", "json"]);
  subcommand("read", "print an issue whole, with its comments and related issues")
    .argument("<issue>", ISSUE)
    .option("--save <file>", "also write its title and body to a file", text)
    .action(action(read));
  subcommand("lint", "check a file against the house format")
    .argument("<file>", FILE)
    .option("--depth <depth>", "draft, elaborated or survey (default: the one it has)", oneOf(ISSUE_DEPTHS))
    .action(action(lint));
  subcommand("publish", "file or update an issue")
    .argument("<file>", FILE)
    .option("--title <title>", "the title, for a file that has none", text)
    .option("--as <verb>", `the footer: ${ISSUE_VERBS.join(", ")}`, oneOf(ISSUE_VERBS))
    .option("--model <id>", "the model that wrote it, for the footer", modelId)
    .option("--repo <repository>", "where to file it (default: the parent's, else origin)", text)
    .option("--parent <issue>", "file it as a Sub Issue of this one", text)
    .addOption(new Option("--update <issue>", "replace this issue's text").conflicts(["repo", "parent"]))
    .addOption(
      new Option("--comment <issue>", "post an elaboration as a comment, and leave the body as it is").conflicts([
        "repo",
        "parent",
        "update",
        "title",
      ]),
    )
    .option("--replacing <version>", "the version that `issue read` printed; required with --update", text)
    .option("--mentions <issue>", "let the text link to this issue or pull request; repeatable", repeatable)
    .action(action(publish));
  subcommand("link", "give an issue its parent or its blockers")
    .argument("<issue>", ISSUE)
    .option("--parent <issue>", "its Meta Issue", text)
    .option("--blocked-by <issue>", "an issue that must land first; repeatable", repeatable)
    .action(action(link));
}

async function read(invocation: Invocation<FormatFlag & { save?: string }>): Promise<void> {
  const { args, flags, cwd } = invocation;
  const { reference, github } = await namedIssue(invocation, args[0] ?? "");
  const issue = await describeIssue(github, reference, surroundings(invocation));
  if (flags.save) {
    await writePrivateFile(resolve(cwd, flags.save), writeTitled(issue)).catch((error) => {
      const message = `${flags.save} cannot be written: ${messageOf(error)}`;
      throw usageError("cli.unwritable-file", message, "Give --save the path of a file.", error);
    });
  }
  printResult(invocation, issue, () => issueMarkdown(issue));
}

async function lint(invocation: Invocation<FormatFlag & { depth?: IssueDepth }>): Promise<ExitCode> {
  const { args, flags } = invocation;
  const problems = lintIssue(readTitled(await readInput(invocation, args[0] ?? "")), flags.depth);
  printResult(invocation, { problems }, () => problems.join("\n") || "The issue is in the house format.");
  return problems.length > 0 ? EXIT.no : EXIT.done;
}

interface PublishFlags extends FormatFlag {
  title?: string;
  as?: IssueVerb;
  model?: string;
  repo?: string;
  parent?: string;
  update?: string;
  comment?: string;
  replacing?: string;
  mentions?: string[];
}

async function publish(invocation: Invocation<PublishFlags>): Promise<void> {
  const { args, flags } = invocation;
  const { update, replacing } = flags;
  if (!update !== !replacing) {
    const hint = "`planwerk issue read ISSUE` prints the version. Naming it keeps a newer edit from being overwritten.";
    throw usageError("cli.conflicting-flags", "--update and --replacing go together.", hint);
  }
  const context = await referenceContext(invocation);
  // A pull request's address is a fine thing to mention, and its number is in the issues' series.
  const named = (typed: string): ItemRef => parseIssueRef(typed.replace("/pull/", "/issues/"), context);
  const file = readTitled(await readInput(invocation, args[0] ?? ""));
  const content = {
    title: flags.title ?? file.title,
    body: file.body,
    verb: flags.as,
    credit: { ...credit(), model: flags.model },
    mentions: flags.mentions?.map(named),
  };
  const parent = flags.parent === undefined ? undefined : named(flags.parent);
  const existing = update ?? flags.comment;
  const issue = existing === undefined ? undefined : named(existing);
  const repository = issue ?? (flags.repo ? undefined : parent) ?? parseRepoRef(flags.repo, context);
  const github = await githubFor(invocation, repository.host);
  const write = (): Promise<PublishedIssue> => {
    if (!issue) return fileIssue(github, { repository, parent }, content);
    return replacing ? rewriteIssue(github, { issue, replacing }, content) : commentOnIssue(github, issue, content);
  };
  const result = await write();
  printResult(invocation, result, () => `${result.reference} is at ${result.url}, version ${result.version}`);
}

async function link(invocation: Invocation<FormatFlag & { parent?: string; blockedBy?: string[] }>): Promise<void> {
  const { args, flags } = invocation;
  if (!flags.parent && !flags.blockedBy)
    throw usageError("cli.no-link", "No link was named.", "Add --parent or --blocked-by.");
  const { reference, github } = await namedIssue(invocation, args[0] ?? "");
  // A bare number is in the repository of the issue that is linked.
  const named = (typed: string): ItemRef =>
    parseIssueRef(typed, { env: { ...invocation.env, GH_REPO: "" }, repository: reference });
  const links = {
    parent: flags.parent ? named(flags.parent) : undefined,
    blockedBy: flags.blockedBy?.map(named) ?? [],
  };
  await linkIssue(github, reference, links);

  const [issue, parent] = [formatItem(reference), links.parent && formatItem(links.parent)];
  const blocked_by = links.blockedBy.map((blocker) => formatItem(blocker));
  const lines = [
    ...(parent ? [`${issue} is part of ${parent}`] : []),
    ...blocked_by.map((one) => `${issue} is blocked by ${one}`),
  ];
  printResult(invocation, { issue, parent, blocked_by }, () => lines.join("\n"));
}
