import type { FileRecord } from "@planwerk/hygiene";
import { auditPass, promptText } from "@planwerk/prompts";
import { briefSessions } from "../stages/briefing.js";
import { type KnowledgeRecord, recordKnowledge } from "../stages/knowledge-record.js";
import type { Project } from "../stages/project.js";
import { withSafePaths } from "../stages/secret-names.js";
import type { Surroundings } from "../stages/services.js";
import { type AuditScope, planAudit } from "./plan.js";

export interface AuditPreview {
  /** `file_bytes` is the files' size in git, without the line numbers that the prompt adds. */
  parts: { files: string[]; file_bytes: number }[];
  /** The size of the instructions and patterns, which every part after the first reads from the prompt cache. */
  shared_bytes: number;
  left_out: FileRecord[];
  knowledge: KnowledgeRecord;
}

/** The sessions that an audit would start. It calls no model and opens only a sample of the files. */
export async function previewAudit(
  project: Project,
  scope: AuditScope = {},
  surroundings: Surroundings = {},
): Promise<AuditPreview> {
  const { parts, excluded, knowledge } = await planAudit(project, scope, surroundings);
  const { guidance, warnings, dispose } = await briefSessions(knowledge, { patterns: "bodies" }, surroundings);
  await dispose();
  for (const message of [...knowledge.warnings, ...warnings]) surroundings.onEvent?.({ type: "warning", message });
  return {
    parts: parts.map((part) => ({
      files: withSafePaths(part).map(({ path }) => path),
      file_bytes: part.reduce((sum, { bytes }) => sum + bytes, 0),
    })),
    shared_bytes: Buffer.byteLength(promptText(auditPass.prompt({ files: [], guidance }))),
    left_out: withSafePaths(excluded),
    knowledge: recordKnowledge(knowledge),
  };
}
