import { contain, containLine } from "@planwerk/hygiene/report";
import { bullets, section, sections } from "@planwerk/prompts";
import * as z from "zod";

export const SCOPES = ["Small", "Medium", "Large"] as const;

/** The parts of an issue in the house format. */
export const IssueContent = z.object({
  category: z.string(),
  scope: z.enum(SCOPES),
  description: z.string(),
  motivation: z.string(),
  user_stories: z.array(
    z.object({ role: z.string(), want: z.string(), so_that: z.string(), criteria: z.array(z.string()) }),
  ),
  affected_areas: z.array(z.string()),
  acceptance_criteria: z.array(z.string()),
  non_goals: z.array(z.string()),
  references: z.array(z.string()),
  review_score: z.int().optional(),
  unresolved_gaps: z.array(z.string()),
});
export type IssueContent = z.infer<typeof IssueContent>;

type Opening = Pick<IssueContent, "category" | "scope" | "description" | "motivation">;

/** A body without its footer: at elaborated depth if it has criteria, else a draft. No part can add a heading. */
export function renderIssue(content: Opening & Partial<IssueContent>): string {
  const { category, scope, user_stories = [], acceptance_criteria = [], review_score, unresolved_gaps = [] } = content;
  const opening = sections(
    `**Category**: ${containLine(category)} | **Scope**: ${scope}`,
    section("Description", contain(content.description)),
    section("Motivation", contain(content.motivation)),
  );
  if (acceptance_criteria.length === 0) return opening;
  return sections(
    opening,
    section("User Stories", bullets(user_stories.map(storyText))),
    section("Affected Areas", list(content.affected_areas)),
    section("Acceptance Criteria", bullets(acceptance_criteria.map((text) => `[ ] ${containLine(text)}`))),
    section("Non-Goals", list(content.non_goals)),
    section("References", list(content.references)),
    review_score !== undefined && `**Executability score:** ${review_score}/10`,
    unresolved_gaps.length > 0 && `**Reviewer Notes (unresolved):**\n\n${list(unresolved_gaps)}`,
  );
}

/** A model's sentences as bullets of one line each. */
export function list(items: readonly string[] = []): string {
  return bullets(items.map(containLine)) || "None.";
}

function storyText({ role, want, so_that, criteria }: IssueContent["user_stories"][number]): string {
  const story = containLine(`**As** ${role}, **I want** ${want}, **so that** ${so_that.replace(/\.$/, "")}.`);
  return [story, ...criteria.map((text) => `  - ${containLine(text)}`)].join("\n");
}
