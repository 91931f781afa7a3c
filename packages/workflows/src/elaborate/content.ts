import { codeSpan } from "@planwerk/hygiene/report";
import type { ElaborationReply } from "@planwerk/prompts";
import type { IssueContent } from "../issue/render.js";
import { plainPath } from "../stages/cited-paths.js";

/** A reply as the parts of an issue. The sweep has no section there: it shows in the criteria and the areas. */
export function contentOf({ domains, open_questions, ...draft }: ElaborationReply): IssueContent {
  return {
    ...draft,
    affected_areas: draft.affected_areas.map(
      ({ path, exists, change }) => `${codeSpan(plainPath(path))}${exists ? "" : " (new)"}: ${change}`,
    ),
    unresolved_gaps: open_questions.map((question) => `Open question: ${question}`),
  };
}
