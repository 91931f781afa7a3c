import { printable } from "@planwerk/core";
import { type Finding, filterFindings } from "@planwerk/hygiene";
import { captureNotes, rejectionsOn } from "@planwerk/workflows/capture";
import {
  followUpNote,
  planReview,
  previewReview,
  type Review,
  type ReviewOptions,
  readReviewHistory,
  review,
  reviewMarkdown,
  reviewPrompts,
} from "@planwerk/workflows/review";
import { knowledgeNotes, sideReader } from "@planwerk/workflows/stages";
import { type Command, Option } from "commander";
import { attribution } from "../attribution.js";
import { type ChangeFlags, type OpenChange, withChange } from "../change.js";
import { EXIT, type ExitCode } from "../exit.js";
import { readFindingsFiles } from "../findings-files.js";
import { addCaptureFlags, type CaptureFlags } from "../flags/capture.js";
import {
  addBrainFlags,
  addPatternFlags,
  addWikiFlags,
  type BrainFlags,
  type PatternFlags,
  type WikiFlags,
} from "../flags/knowledge.js";
import { addCacheFlags, addModelFlags, type CacheFlags, type ModelFlags, sessionLimit } from "../flags/model.js";
import { addReportFlags, type ReportFlags } from "../flags/report.js";
import { repeatable, text } from "../flags/values.js";
import type { Action, Invocation } from "../invocation.js";
import { knowledgeOptions } from "../knowledge.js";
import { addPostFlags, type PostFlags, postAndTell, postTarget } from "../posting.js";
import { exitCodeOf, printReport, reportSettings } from "../report.js";
import { surroundings, withServices } from "../services.js";
import { describeReviewPlan } from "../terminal/plans.js";

interface Flags
  extends ChangeFlags,
    PostFlags,
    CaptureFlags,
    PatternFlags,
    WikiFlags,
    BrainFlags,
    ReportFlags,
    ModelFlags,
    CacheFlags {
  thorough?: boolean;
  specialists?: boolean;
  coverageMap?: boolean;
  ignore?: string[];
  ingest?: string[];
  dryRun?: boolean;
  printPrompt?: boolean;
}

export function define(command: Command, action: Action): void {
  command
    .argument("[pull-request]", "a URL, owner/repo#N or N (default: the work in this checkout)")
    .option("--base <ref>", "compare with this branch or commit (default: the default branch)", text)
    .option("--staged", "review the index, for a pre-commit hook")
    .option("--local", "review the current branch's pull request, in this clone if it is clean and up to date")
    .addOption(new Option("--force", "has no effect here: a review never changes a checkout").hideHelp())
    .option("--ignore <glob>", "leave these files out; repeatable", repeatable)
    .option("--ingest <file>", "merge the findings of a SARIF, rdjson or planwerk JSON file; repeatable", repeatable)
    .option("--thorough", "add an adversarial pass")
    .option("--specialists", "add up to six specialists, by the files that changed")
    .option("--coverage-map", "rate the tests of each changed function")
    .option("--dry-run", "list the passes, files and input sizes, and call no model")
    .addOption(new Option("--print-prompt", "print the prompts, and call no model").conflicts("dryRun"));
  addPostFlags(command);
  addPatternFlags(command);
  addWikiFlags(command);
  addBrainFlags(command);
  addCaptureFlags(command, { writes: false });
  addReportFlags(command);
  addModelFlags(command);
  addCacheFlags(command);
  command.action(
    action<Flags>((invocation) => {
      const needsModel = !invocation.flags.dryRun && !invocation.flags.printPrompt;
      const run = needsModel ? runReview : showPlan;
      return withChange(invocation, { pull: invocation.args[0], needsModel }, (opened) => run(invocation, opened));
    }),
  );
}

async function optionsOf(invocation: Invocation<Flags>, opened: OpenChange): Promise<ReviewOptions> {
  const { change, config, github } = opened;
  const target = postTarget(invocation, opened);
  const { thorough, specialists, coverageMap, ignore = [], ingest = [] } = invocation.flags;
  const { pull } = change;
  const ingested = await readFindingsFiles(invocation, ingest, pull ? invocation.cwd : change.repository.root);
  const knowledge = await knowledgeOptions(invocation, {
    brain: true,
    config,
    section: config.review,
    repository: pull,
    atBase: Boolean(pull),
  });
  return {
    thorough,
    specialists,
    coverageMap,
    knowledge,
    history: target && (await readReviewHistory(target.github, change)),
    capture: invocation.flags.capture
      ? { rejections: github && pull && (() => rejectionsOn(github, pull)) }
      : undefined,
    full: invocation.flags.full,
    ingest: ingested.passes,
    ignore: [...(config.review.ignore ?? []), ...ignore, ...(pull ? [] : ingested.ignore)],
  };
}

async function runReview(invocation: Invocation<Flags>, opened: OpenChange): Promise<ExitCode> {
  const { change, config } = opened;
  const settings = reportSettings(invocation.flags, config.review);
  const options = { ...(await optionsOf(invocation, opened)), ...sessionLimit(invocation.flags) };
  const result = await withServices(invocation, config, (services) => review(change, options, services));
  if (result.files.length === 0 && !change.pull && !invocation.flags.staged) {
    const message = "To review commits that the base already holds, name an earlier one, as in --base HEAD~1.";
    invocation.progress.onEvent({ type: "step", message });
  }
  const credit = attribution("Reviewed by", result.models);
  const markdown = (shown: Finding[]) => reviewMarkdown(result, { shown, attribution: credit });
  await printReport(invocation, result, settings, {
    title: ["Review", result.change.name, result.change.title].filter(Boolean).join(": "),
    readFile: sideReader(change),
    markdown,
    notes: [
      followUpNote(result) ?? [],
      knowledgeNotes(result.knowledge),
      coverageNotes(result),
      captureNotes(result.capture),
    ].flat(),
  });
  const target = postTarget(invocation, opened);
  const shown = filterFindings(result.findings, settings);
  if (target)
    await postAndTell(invocation, target, result, { shown, markdown, attribution: credit, ignore: options.ignore });
  return exitCodeOf(result, settings);
}

async function showPlan(invocation: Invocation<Flags>, opened: OpenChange): Promise<ExitCode> {
  const { flags, print, printJson } = invocation;
  const options = await optionsOf(invocation, opened);
  const plan = await planReview(opened.change, { ...options, printed: flags.printPrompt }, surroundings(invocation));
  await plan.dispose();
  for (const message of [...plan.warnings, ...knowledgeNotes(plan.knowledge)]) {
    invocation.progress.onEvent({ type: "warning", message });
  }
  const json = reportSettings(flags, opened.config.review).format === "json";
  if (flags.printPrompt) {
    const prompt = reviewPrompts(plan, options);
    if (flags.format === "json") printJson({ prompt });
    else print(printable(prompt) || "Nothing to review.");
  } else if (json) printJson(previewReview(plan, options));
  else print(printable(describeReviewPlan(previewReview(plan, options))));
  return EXIT.done;
}

function coverageNotes({ coverage }: Review): string[] {
  return (coverage?.entries ?? []).map(({ rating, function: name, file, uncovered_paths = [], e2e_gap }) =>
    [`${rating} ${name} (${file})`, ...uncovered_paths, e2e_gap].filter(Boolean).join("; "),
  );
}
