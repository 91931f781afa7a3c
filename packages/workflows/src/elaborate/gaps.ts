import { codeSpan } from "@planwerk/hygiene/report";
import type { ElaborationReply, ElaborationSubject } from "@planwerk/prompts";
import { citedPaths, existingPaths, plainPath } from "../stages/cited-paths.js";
import { sweepProblems } from "../stages/domains.js";
import type { Project } from "../stages/project.js";
import { textsInTree } from "../stages/tree-search.js";

/** What a program can prove to be wrong with a draft, one sentence each. */
export async function provenGaps(
  draft: ElaborationReply,
  subject: ElaborationSubject,
  project: Project,
): Promise<string[]> {
  const existing = await existingPaths(project.files);
  const misjudged = draft.affected_areas.filter(({ path, exists }) => exists !== existing.has(plainPath(path)));
  const unknown = await unknownInProse(draft, subject, project, existing);
  return [
    ...misjudged.map(({ path, exists }) =>
      exists
        ? `${codeSpan(path)} is listed as existing, and is not in the repository.`
        : `${codeSpan(path)} is listed as new, and already exists.`,
    ),
    ...unknown.map((path) => `${codeSpan(path)} is cited, but is neither in the repository nor listed as new.`),
    ...sweepProblems(draft.domains, subject.domains),
  ];
}

/** Criteria and stories describe the future and hold made-up examples, so their paths claim nothing. */
async function unknownInProse(
  { description, motivation, affected_areas, non_goals, references }: ElaborationReply,
  { issue }: ElaborationSubject,
  project: Project,
  existing: ReadonlySet<string>,
): Promise<string[]> {
  const barePaths = references.map((reference) => reference.replace(/^[^\s`]*[^\s`:,.]/, "`$&`"));
  const prose = [description, motivation, ...affected_areas.map(({ change }) => change), ...non_goals, ...barePaths];
  const known = [...existing, ...affected_areas.map(({ path }) => plainPath(path))];
  const newFolders = affected_areas.flatMap(({ path, exists }) => (exists ? [] : `${plainPath(path)}/`));
  const given = [issue, ...(issue.neighbours ?? [])].map(({ body }) => body).join("\n");

  const isAccountedFor = (path: string): boolean =>
    existing.has(path) ||
    known.some((full) => full === path || full.endsWith(`/${path}`)) ||
    newFolders.some((folder) => path.startsWith(folder)) ||
    given.includes(path);
  const unknown = citedPaths(prose.join("\n")).filter((path) => !isAccountedFor(path));
  // Such as a file that the code writes or reads when it runs.
  const namedInCode = await textsInTree(project, unknown);
  return unknown.filter((path) => !namedInCode.has(path));
}
