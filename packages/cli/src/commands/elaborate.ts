import { createPublisher } from "@planwerk/github";
import {
  type Elaboration,
  elaborate,
  elaborationFooter,
  postElaboration,
  updateElaboratedIssue,
} from "@planwerk/workflows/elaborate";
import { type Command, Option } from "commander";
import { credit } from "../attribution.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import {
  addBrainFlags,
  addPatternFlags,
  addWikiFlags,
  type BrainFlags,
  type PatternFlags,
  type WikiFlags,
} from "../flags/knowledge.js";
import { addLocalFlags, type LocalFlags } from "../flags/local.js";
import { addCacheFlags, addModelFlags, type CacheFlags, type ModelFlags } from "../flags/model.js";
import { positiveCount } from "../flags/values.js";
import type { Action, Invocation } from "../invocation.js";
import { type OpenIssue, withIssue } from "../issue.js";
import { knowledgeOptions } from "../knowledge.js";
import { printResult } from "../result.js";
import { withServices } from "../services.js";

interface Flags extends LocalFlags, PatternFlags, WikiFlags, BrainFlags, ModelFlags, CacheFlags, FormatFlag {
  updateIssue?: boolean;
  postComment?: boolean;
  review?: boolean;
  maxReviewIterations?: number;
}

const EXIT_CODES = { passed: EXIT.done, "not-passed": EXIT.no, incomplete: EXIT.unfinished };

export function define(command: Command, action: Action): void {
  command
    .argument("<issue>", "a URL, owner/repo#N or N")
    .option("--update-issue", "replace the issue's body")
    .addOption(new Option("--post-comment", "post the result as a comment").conflicts("updateIssue"))
    .option("--review", "score the draft, and refine it until it reaches 8 of 10")
    .addOption(
      new Option("--max-review-iterations <n>", "score at most this many drafts; implies --review (default: 3)")
        .argParser(positiveCount)
        .implies({ review: true }),
    );
  for (const add of [addLocalFlags, addPatternFlags, addWikiFlags, addBrainFlags, addModelFlags, addCacheFlags]) {
    add(command);
  }
  addFormatFlag(command, ["markdown", "json"]).action(
    action<Flags>((invocation) =>
      withIssue(invocation, { issue: invocation.args[0] ?? "", needsModel: true }, (opened) => run(invocation, opened)),
    ),
  );
}

async function run(invocation: Invocation<Flags>, opened: OpenIssue): Promise<ExitCode> {
  const { flags, progress } = invocation;
  const { project, context, config, clone } = opened;
  const knowledge = await knowledgeOptions(invocation, {
    config,
    repository: project.remote,
    atBase: !clone,
    brain: true,
  });
  const options = { knowledge, review: flags.review, maxReviewIterations: flags.maxReviewIterations };
  const result = await withServices(invocation, config, (services) => elaborate(project, context, options, services));

  // The draft is printed before it is written, so a refused write loses nothing.
  printResult(invocation, result, () => `${result.body}\n\n${elaborationFooter(result, credit("elaborate"))}`);
  for (const message of result.unresolved_gaps) progress.onEvent({ type: "warning", message });
  if (flags.updateIssue || flags.postComment) {
    progress.onEvent({ type: "step", message: await write(flags, opened, result) });
  }
  return EXIT_CODES[result.status];
}

async function write({ updateIssue }: Flags, { github, context }: OpenIssue, result: Elaboration): Promise<string> {
  if (result.status === "incomplete") return "Nothing was written to GitHub. Run the command again to finish.";
  const publisher = createPublisher(github);
  if (!updateIssue) return `Posted ${await postElaboration(publisher, context, result, credit("elaborate"))}`;
  await updateElaboratedIssue(publisher, context, result, credit("elaborate"));
  return `Updated ${context.issue.url}`;
}
