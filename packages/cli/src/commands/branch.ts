import { usageError } from "@planwerk/core";
import { openRepository } from "@planwerk/git";
import { parseIssueRef } from "@planwerk/github";
import { ciMarkdown, type FoldBranchOptions, foldBranch, publishBranch } from "@planwerk/workflows/branch";
import { readTitled } from "@planwerk/workflows/issue";
import { readCi } from "@planwerk/workflows/stages";
import type { Command } from "commander";
import { credit } from "../attribution.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import { modelId, text } from "../flags/values.js";
import { githubFor, namedPull, referenceContext } from "../github.js";
import { readInput } from "../input.js";
import type { Action, Invocation } from "../invocation.js";
import { printResult } from "../result.js";

export function define(command: Command, action: Action): void {
  const subcommand = (name: string, description: string): Command =>
    addFormatFlag(command.command(name).description(description), ["text", "json"]);
  subcommand("status", "print a pull request's checks, with the log of each red one; exits 1 unless they are green")
    .argument("[pull-request]", "a URL, owner/repo#N or N (default: the current branch's)")
    .action(action(status));
  subcommand("fold", "fold the current branch's fixup commits, locally")
    .option("--base <ref>", "the branch that it starts from (default: the default branch)", text)
    .option("--model <id>", "add Assisted-by for this model, and Signed-off-by", modelId)
    .option("--since <commit>", "add them only to work done after this commit", text)
    .action(action(fold));
  subcommand("publish", "push the current branch to origin")
    .option("--replacing <commit>", "the remote branch's commit that a rewritten branch may replace", text)
    .option("--pull <file>", "open a draft pull request from this Markdown: `# Title`, then the description", text)
    .option("--base <branch>", "its base (default: the default branch)", text)
    .option("--closes <issue>", "the issue that it closes", text)
    .option("--model <id>", "the model that wrote it, for the footer", modelId)
    .action(action(publish));
}

async function status(invocation: Invocation<FormatFlag & { local?: boolean }>): Promise<ExitCode> {
  const { reference, github } = await namedPull(invocation, invocation.args[0]);
  const reading = await readCi(github, await github.getPull(reference));
  printResult(invocation, reading, () => ciMarkdown(reading));
  return reading.state === "green" ? EXIT.done : EXIT.no;
}

async function fold(invocation: Invocation<FormatFlag & FoldBranchOptions>): Promise<void> {
  const { cwd, env, signal, flags } = invocation;
  const folded = await foldBranch(await openRepository(cwd, { env, signal }), flags);
  const kept = folded.unfolded.map((subject) => `Kept as a commit of its own: ${subject}`);
  const outcome =
    Object.keys(folded.rewritten).length > 0
      ? "The branch was rewritten, and is"
      : "There was nothing to fold. The branch is";
  printResult(invocation, folded, () => [`${outcome} at ${folded.head}.`, ...kept].join("\n"));
}

interface PublishFlags extends FormatFlag {
  replacing?: string;
  pull?: string;
  base?: string;
  closes?: string;
  model?: string;
}

async function publish(invocation: Invocation<PublishFlags>): Promise<void> {
  const { flags } = invocation;
  const context = await referenceContext(invocation);
  const { clone: checkout, repository: origin } = context;
  if (!checkout || !origin) {
    throw usageError("cli.wrong-clone", "This directory is not a clone of a GitHub repository.", "Run it in one.");
  }
  const { title, body } = readTitled(flags.pull ? await readInput(invocation, flags.pull) : "");
  if (!title && (flags.pull || flags.closes || flags.base)) {
    throw usageError("cli.no-title", "The pull request has no title.", "Give --pull a file that opens with `# Title`.");
  }
  const closes = flags.closes ? parseIssueRef(flags.closes, context) : undefined;
  const pull = title
    ? { title, body, base: flags.base, closes, credit: { ...credit(), model: flags.model } }
    : undefined;
  const github = await githubFor(invocation, origin.host);
  const result = await publishBranch({ checkout, origin, github }, { replacing: flags.replacing, pull });
  const lines = [`origin/${result.branch} is at ${result.sha}.`, result.pull_request];
  printResult(invocation, result, () => lines.filter(Boolean).join("\n"));
}
