import { bareImplementPrompt, implementPass, promptText } from "@planwerk/prompts";
import { issueView } from "../issue/view.js";
import type { PlanProject } from "../plan/plan.js";
import { findPostedPlan } from "../plan/posted.js";
import { isFinished, lastEvent, readRecords } from "../runs/record.js";
import { folderOf } from "../runs/run.js";
import { withGrounding } from "../stages/grounding.js";
import type { Surroundings } from "../stages/services.js";
import type { ImplementOptions, ImplementRequest } from "./options.js";
import { PIPELINE, type StageName } from "./state.js";
import { subjectKey, subjectOf } from "./subject.js";

export interface ImplementPreview {
  title: string;
  criteria: string[];
  plan: "given" | "posted" | "to be made" | "none";
  stages: StageName[];
  /** The unfinished run that would go on, and where. */
  resumes: { run: string; stage: string } | null;
}

/** What a run would do. It calls no model, clones nothing and writes nothing. */
export async function previewImplement(
  request: ImplementRequest,
  options: ImplementOptions,
  { env = process.env }: Surroundings = {},
): Promise<ImplementPreview> {
  const subject = subjectOf(request);
  const records = await readRecords(folderOf(PIPELINE.name, await subjectKey(request, subject, env), env));
  const last = options.resume === false ? undefined : records.at(-1);
  const unplanned = options.plan === false ? "none" : "to be made";
  const plan = subject.plan ? "given" : (await reusablePlan(request, options)) ? "posted" : unplanned;
  const isDirect = options.workspace === "default-branch";
  const wanted: Partial<Record<StageName, boolean | undefined>> = {
    plan: plan === "to be made",
    approve: plan !== "none" && (options.approval ?? "skip") !== "skip",
    workspace: true,
    document: options.document,
    implement: true,
    check: true,
    simplify: options.simplify !== false,
    review: options.review !== false,
    verify: options.verify && subject.criteria.length > 0,
    push: isDirect ? options.push : "issue" in request,
    "pull-request": !isDirect && "issue" in request,
    capture: options.capture !== undefined,
  };
  return {
    title: subject.title,
    criteria: subject.criteria,
    plan,
    stages: (Object.keys(wanted) as StageName[]).filter((stage) => wanted[stage]),
    resumes: last && !isFinished(last) ? { run: last.id, stage: lastEvent(last, "checkpoint")?.next ?? "plan" } : null,
  };
}

/** What the implementing session would be sent, with the patterns in full. `bare` makes it for a person's own session. */
export async function implementPrompt(
  project: PlanProject,
  request: ImplementRequest,
  options: ImplementOptions & { bare?: boolean },
  surroundings: Surroundings = {},
): Promise<string> {
  const subject = subjectOf(request);
  const input = {
    instructions: subject.plan ? undefined : subject.instructions,
    issue: "issue" in request ? issueView(request.issue, surroundings) : undefined,
    criteria: subject.criteria,
    plan: (subject.plan ?? (await reusablePlan(request, options)))?.text,
    orchestrate: options.orchestrate,
  };
  const settings = { knowledge: options.knowledge, editing: true, printed: true };
  return withGrounding(project, settings, surroundings, async ({ guidance }) =>
    options.bare
      ? bareImplementPrompt({ ...input, guidance }, subject.branchPrefix)
      : promptText(implementPass.prompt({ ...input, guidance })),
  );
}

async function reusablePlan(request: ImplementRequest, { plan, planReuse }: ImplementOptions) {
  return "issue" in request && plan !== false && planReuse !== false
    ? findPostedPlan(request.github, request.issue.issue)
    : undefined;
}
