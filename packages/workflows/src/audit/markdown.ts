import type { FileRecord } from "@planwerk/hygiene";
import { codeSpan, type MarkdownOptions, renderMarkdown } from "@planwerk/hygiene/report";
import { captureMarkdown } from "../capture/markdown.js";
import { groupBy } from "../stages/group-by.js";
import { knowledgeNotes } from "../stages/knowledge-record.js";
import { notesSection, usageSection } from "../stages/markdown.js";
import type { Audit } from "./result.js";

export function auditMarkdown(audit: Audit, options: MarkdownOptions = {}): string {
  const { project, capture, knowledge, warnings, usage } = audit;
  const narrowed = project.paths.length > 0 ? ` Limited to ${project.paths.map(codeSpan).join(", ")}.` : "";
  return renderMarkdown(
    { ...audit, files: byFolder(audit.files) },
    {
      title: `Audit: ${codeSpan(project.name)}`,
      marker: "audit",
      ...options,
      sections: [
        captureMarkdown(capture),
        notesSection([...knowledgeNotes(knowledge), ...warnings]),
        usageSection(usage),
        `## Coverage\n\n${coverageLine(audit)}${narrowed}`,
      ],
    },
  );
}

export function coverageLine({ files, knowledge }: Audit): string {
  const count = (status: FileRecord["status"]): number => files.filter((file) => file.status === status).length;
  return `Files audited: ${count("reviewed")}. Not reached: ${count("unreviewed")}. Excluded: ${count("excluded")}. Patterns: ${knowledge.patterns}.`;
}

const MAX_LISTED = 10;

/** Many files that one top folder lacks for one reason become one line. The JSON has them all. */
export function byFolder(files: readonly FileRecord[]): FileRecord[] {
  const folderOf = (path: string): string => path.slice(0, path.indexOf("/") + 1) || "./";
  const leftOut = files.filter(({ status }) => status !== "reviewed");
  return groupBy(leftOut, ({ path, reason }) => `${folderOf(path)}\0${reason}`).flatMap((group) => {
    const [{ path, status, reason }] = group;
    if (group.length <= MAX_LISTED) return group;
    return [{ path: folderOf(path), status, reason: `${group.length} of its files, ${reason}` }];
  });
}
