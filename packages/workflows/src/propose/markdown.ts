import { codeBlock, codeSpan, contain, containLine } from "@planwerk/hygiene/report";
import { bullets, section, sections } from "@planwerk/prompts";
import { list } from "../issue/render.js";
import { knowledgeNotes } from "../stages/knowledge-record.js";
import { notesSection, reportHead, usageSection } from "../stages/markdown.js";
import { proposalIssue } from "./propose.js";
import type { Proposal, Proposals } from "./result.js";

/** A report to read. */
export function proposalsMarkdown(result: Proposals, attribution?: string): string {
  const { repo, repository_overview, proposals, left_out, knowledge, warnings, usage } = result;
  return sections(
    reportHead("Feature Proposals", repo, attribution),
    contain(repository_overview),
    ...(proposals.length > 0 ? proposals.map(proposalSection) : ["There is nothing to propose."]),
    section("Left Out", bullets(left_out.map(({ title, reason }) => `${containLine(title)}: ${codeSpan(reason)}`))),
    notesSection([...knowledgeNotes(knowledge), ...warnings]),
    usageSection(usage),
  );
}

/** Each proposal as a title and a body to paste into an issue. */
export function issuesMarkdown({ proposals }: Proposals): string {
  const issues = proposals
    .map(proposalIssue)
    .map(({ title, body }) => section(containLine(title), codeBlock(body, "markdown")));
  return sections(...issues) || "There is nothing to propose.";
}

function proposalSection(proposal: Proposal): string {
  const { id, title, priority, category, scope, description, motivation } = proposal;
  return section(
    `${id}: ${containLine(title)}`,
    `**Priority**: ${priority} | **Category**: ${category} | **Scope**: ${scope}`,
    contain(description),
    `### Motivation\n\n${contain(motivation)}`,
    `### Affected Areas\n\n${list(proposal.affected_areas)}`,
    `### Acceptance Criteria\n\n${list(proposal.acceptance_criteria)}`,
  );
}
