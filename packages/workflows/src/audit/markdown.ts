import type { FileRecord } from "@planwerk/hygiene";
import { codeSpan, type MarkdownOptions, renderMarkdown } from "@planwerk/hygiene/report";
import { captureMarkdown } from "../capture/markdown.js";
import { byFolder } from "../stages/by-folder.js";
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
