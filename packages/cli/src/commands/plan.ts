import { usageError } from "@planwerk/core";
import { createPublisher, isGitHubError } from "@planwerk/github";
import {
  type Approval,
  mayProceed,
  type PlanRequest,
  type PlanResult,
  planMarkdown,
  planPrompt,
  planWithApproval,
  postPlan,
  readPlan,
} from "@planwerk/workflows/plan";
import type { Command } from "commander";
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
import { addModelFlags, type ModelFlags } from "../flags/model.js";
import { addPlanningFlags, type PlanningFlags } from "../flags/planning.js";
import { repeatable, text } from "../flags/values.js";
import { readInput } from "../input.js";
import type { Action, Invocation } from "../invocation.js";
import { type OpenIssue, withIssue } from "../issue.js";
import { knowledgeOptions } from "../knowledge.js";
import { type OpenProject, withProject } from "../project.js";
import { printResult } from "../result.js";
import { surroundings, withServices } from "../services.js";
import { terminalApprover } from "../terminal/approver.js";

interface Flags extends PlanningFlags, LocalFlags, PatternFlags, WikiFlags, BrainFlags, ModelFlags, FormatFlag {
  task?: string;
  scope?: string;
  constraint?: string[];
  previousPlan?: string;
  evidence?: string;
  printPrompt?: boolean;
}

const NOTES: Partial<Record<Approval["outcome"], string>> = {
  stopped: "You stopped this plan. It is not posted.",
  timeout: "Nobody answered in ten minutes, so the plan stands without an approval.",
  pending: "The plan needs an approval, and there is no terminal to ask at.",
};

export function define(command: Command, action: Action): void {
  command
    .argument("[issue]", "a URL, owner/repo#N or N")
    .option("--task <file>", "plan these instructions, in this checkout; - is stdin", text)
    .option("--scope <text>", "what the work may touch", text)
    .option("--constraint <text>", "a limit that the plan must keep; repeatable", repeatable)
    .option("--previous-plan <file>", "a plan to revise", text)
    .option("--evidence <file>", "what has been learnt since that plan", text)
    .option("--print-prompt", "print the prompt, and call no model");
  addPlanningFlags(command, "auto");
  for (const add of [addLocalFlags, addPatternFlags, addWikiFlags, addBrainFlags, addModelFlags]) add(command);
  addFormatFlag(command, ["markdown", "json"]).action(action(run));
}

async function run(invocation: Invocation<Flags>): Promise<ExitCode> {
  const { args, flags } = invocation;
  const [issue] = args;
  if ((issue === undefined) === (flags.task === undefined)) {
    throw usageError("cli.one-subject", "Name one thing to plan.", "Give an issue, or --task FILE, but not both.");
  }
  if ([flags.task, flags.previousPlan, flags.evidence].filter((path) => path === "-").length > 1) {
    throw usageError("cli.conflicting-flags", "Only one flag can read stdin.", "Give the others a file.");
  }
  const read = async (path?: string) => path && readInput(invocation, path);
  const previous = await read(flags.previousPlan);
  const supplements = {
    scope: flags.scope,
    constraints: flags.constraint,
    previousPlan: previous === undefined ? undefined : readPlan(previous, flags.previousPlan).text,
    newEvidence: await read(flags.evidence),
  };
  const needsModel = !flags.printPrompt;
  if (issue !== undefined) {
    return withIssue(invocation, { issue, needsModel }, (opened) =>
      plan(invocation, opened, { ...supplements, issue: opened.context }),
    );
  }
  const instructions = (await read(flags.task)) ?? "";
  return withProject(invocation, { needsModel }, (opened) =>
    plan(invocation, opened, { ...supplements, instructions }),
  );
}

async function plan(
  invocation: Invocation<Flags>,
  opened: OpenProject | OpenIssue,
  request: PlanRequest,
): Promise<ExitCode> {
  const { flags } = invocation;
  const { project, config, clone } = opened;
  const context = { config, repository: project.remote, atBase: !clone, brain: true };
  const knowledge = await knowledgeOptions(invocation, context);
  if (flags.printPrompt) {
    const prompt = await planPrompt(project, request, { knowledge }, surroundings(invocation));
    printResult(invocation, { prompt }, () => prompt);
    return EXIT.done;
  }

  const options = { knowledge, approval: flags.approval, approver: terminalApprover(invocation) };
  const result = await withServices(invocation, config, (services) =>
    planWithApproval(project, request, options, services),
  );
  // The plan is printed before it is posted, so a failure to post loses nothing.
  show(invocation, result);
  if ("github" in opened && flags.planComment && result.approval.outcome !== "stopped") {
    await post(invocation, opened, result);
  }
  return mayProceed(result) ? EXIT.done : EXIT.no;
}

/** Posting is only the default, so a token that may not comment does not fail the plan. */
async function post({ progress }: Invocation, { github, context }: OpenIssue, result: PlanResult): Promise<void> {
  try {
    const { url } = await postPlan(createPublisher(github), context, result, credit("plan"));
    progress.onEvent({ type: "step", message: `Posted the plan: ${url}` });
  } catch (error) {
    if (!isGitHubError(error, "github.forbidden")) throw error;
    progress.onEvent({ type: "warning", message: `The plan is not posted. ${error.message} ${error.hint}` });
  }
}

function show(invocation: Invocation<Flags>, result: PlanResult): void {
  const { flags, progress } = invocation;
  const { outcome } = result.approval;
  const isOnScreen = process.stdout.isTTY && ["approved", "stopped", "timeout"].includes(outcome);
  if (flags.format === "json" || !isOnScreen) printResult(invocation, result, () => planMarkdown(result));
  const message = NOTES[outcome];
  if (message) progress.onEvent({ type: "step", message });
}
