import { mergeBase, treeAt } from "@planwerk/git";
import { formatItem, type PullRequest, readContents } from "@planwerk/github";
import type { PullWork } from "@planwerk/prompts";
import { withEditingGround } from "../stages/editing-ground.js";
import { withGrounding } from "../stages/grounding.js";
import type { Place } from "../stages/place.js";
import type { Site } from "../stages/run-pass.js";
import type { Surroundings } from "../stages/services.js";
import type { PullJob, PullOptions } from "./job.js";
import type { PullTarget } from "./target.js";

/** Runs `work` with what an editing session is told about the pull request, and where it runs. */
export function withBriefing<T>(
  { pull, baseTip, options, services }: PullJob,
  { repository, workspace }: Place,
  work: (briefing: PullWork, site: Site) => Promise<T>,
): Promise<T> {
  const ground = { rulesRef: baseTip, knowledge: options.knowledge, isFork: pull.isFork };
  return withEditingGround(repository, ground, services, (guidance, site) =>
    work({ pull: pullView(pull), base: workspace.base_revision, guidance }, site),
  );
}

/** The same for a prompt that is printed: the patterns are in it whole, and the wiki is not read. */
export async function printedBriefing(
  { pull, source, baseTip }: PullTarget,
  { knowledge }: PullOptions,
  surroundings: Surroundings,
): Promise<PullWork> {
  const project = { repository: source, files: treeAt(source, pull.head.sha) };
  const rules = treeAt(source, baseTip);
  const settings = { knowledge: { ...knowledge, wiki: undefined }, rules, editing: true, printed: true };
  const guidance = await withGrounding(project, settings, surroundings, async (grounding) => grounding.guidance);
  return { pull: pullView(pull), base: await mergeBase(source, baseTip, pull.head.sha), guidance };
}

export function pullView(pull: PullRequest): PullWork["pull"] {
  const { title, head, base } = pull;
  return {
    reference: formatItem(pull),
    title,
    body: readContents(pull.body).body,
    branch: head.ref,
    baseBranch: base.ref,
  };
}
