import type { IssueSummary } from "@planwerk/github";
import type { RejectedIdea } from "@planwerk/patterns";
import { ProposedWork, proposePass } from "@planwerk/prompts";
import { type IssueDraft, issueAsKnown, type KnownWork, matchKnown } from "../filing/known.js";
import { renderIssue } from "../issue/render.js";
import { byRank, numberer } from "../stages/analysis.js";
import { existingPaths, plainPath } from "../stages/cited-paths.js";
import { withGrounding } from "../stages/grounding.js";
import type { KnowledgeOptions } from "../stages/knowledge.js";
import { recordKnowledge } from "../stages/knowledge-record.js";
import { recorded } from "../stages/metered.js";
import type { Project } from "../stages/project.js";
import { runPass } from "../stages/run-pass.js";
import type { Services } from "../stages/services.js";
import { warnOf } from "../stages/survivable.js";
import type { Proposal, Proposals } from "./result.js";

export interface ProposeOptions {
  knowledge?: KnowledgeOptions;
  /** The project's issues. A proposal that repeats one is left out. */
  listIssues?(): Promise<IssueSummary[]>;
}

/** Suggests what a project should do next. It returns data, and neither prints nor files. */
export async function propose(project: Project, options: ProposeOptions, given: Services): Promise<Proposals> {
  const services = recorded(given);
  const { reply, model, knowledge } = await withGrounding(project, options, services, async (grounding) => {
    const { guidance, knowledge, site } = grounding;
    const rejectedIdeas = knowledge.rules.outOfScope.map(({ name, text }) =>
      text.includes(name) ? text : `# ${name}\n\n${text}`,
    );
    const result = await runPass(proposePass, { guidance, rejectedIdeas }, { ...site, tree: project.tree }, services);
    return { ...result, knowledge };
  });

  // The proposals are paid for by now, so trouble with the comparison only warns.
  const orWarn = (what: string) => warnOf(`The proposals were not compared with ${what}`, services);
  const issues = (await options.listIssues?.().catch(orWarn("the filed issues"))) ?? [];
  const known = [...issues.map(issueAsKnown), ...knowledge.rules.outOfScope.map(ideaAsKnown)];
  const existing = await existingPaths(project.files);
  const checked = reply.proposals.map((work) => ({
    ...work,
    affected_areas: work.affected_areas.map((area) => marked(area, existing)),
  }));
  const ranked = checked.toSorted(byRank(ProposedWork.shape.priority.options, ({ priority }) => priority));
  const drafts = ranked.map(proposalIssue);
  const matches = await matchKnown(drafts, known, project.repository.root, services).catch(orWarn("what is on record"));

  const nextId = numberer();
  return {
    version: 1,
    repo: project.name,
    repository_overview: reply.repository_overview,
    proposals: ranked
      .filter((_, index) => !matches?.has(drafts[index] as IssueDraft))
      .map((work) => ({ id: nextId(work.priority), ...work })),
    left_out: [...(matches ?? [])].map(([{ title }, work]) => ({ title, reason: `${work.standing}: ${work.title}` })),
    models: [model],
    knowledge: recordKnowledge(knowledge),
    usage: services.runner.usage(),
    warnings: services.warnings,
  };
}

/** A proposal as an issue in the house format. */
export function proposalIssue(work: Omit<Proposal, "id">): IssueDraft {
  return { title: work.title, body: renderIssue(work), summary: work.description, rank: work.priority };
}

function marked(area: string, existing: ReadonlySet<string>): string {
  const isPath = /^[^\s*]*[./][^\s*]*$/.test(area);
  return isPath && !existing.has(plainPath(area)) ? `${area} (not in the repository)` : area;
}

function ideaAsKnown({ name, path }: RejectedIdea): KnownWork {
  return { title: name, standing: `turned down in ${path}` };
}
