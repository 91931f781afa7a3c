import type { FileRecord } from "@planwerk/hygiene";
import type { AuditPreview } from "@planwerk/workflows/audit";
import type { ReviewPreview } from "@planwerk/workflows/review";
import { byFolder, knowledgeNotes } from "@planwerk/workflows/stages";
import { columns, kb } from "./columns.js";

export function describeReviewPlan({ sessions, skipped, left_out }: ReviewPreview): string {
  const total = (key: "input_bytes" | "cached_bytes"): string => kb(sessions.reduce((sum, one) => sum + one[key], 0));
  const rows = sessions.map((one) => [one.pass, String(one.files.length), kb(one.input_bytes), kb(one.cached_bytes)]);
  const costs = [
    ["Pass", "Files", "Input", "Of it cached"],
    ...rows,
    ["Total", "", total("input_bytes"), total("cached_bytes")],
  ];
  const files = [...new Set(sessions.flatMap((session) => session.files))];
  return [
    sessions.length > 0 ? columns(costs) : "Nothing to review.",
    skipped.map(({ name, reason }) => `Skipped ${name}: ${reason}`).join("\n"),
    columns([...files.map((path) => ["review", path]), ...leftOutRows(left_out)]),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeAuditPlan({ parts, shared_bytes, left_out, knowledge }: AuditPreview): string {
  const rows = parts.map(({ files, file_bytes }, index) => [
    String(index + 1),
    String(files.length),
    kb(file_bytes),
    files[0] ?? "",
  ]);
  const files = new Set(parts.flatMap((part) => part.files)).size;
  const total = ["Total", String(files), kb(parts.reduce((sum, { file_bytes }) => sum + file_bytes, 0)), ""];
  return [
    parts.length > 0 ? columns([["Part", "Files", "Size", "First file"], ...rows, total]) : "Nothing to audit.",
    [
      `Every part shares ${kb(shared_bytes)} of instructions and patterns (${knowledge.patterns}).`,
      ...knowledgeNotes(knowledge),
    ].join("\n"),
    columns(leftOutRows(left_out)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function leftOutRows(files: readonly FileRecord[]): string[][] {
  return byFolder(files).map(({ status, path, reason }) => [status, `${path} (${reason})`]);
}
