import { codeSpan, contain } from "@planwerk/hygiene/report";
import { bullets, section, sections } from "@planwerk/prompts";
import { notesSection, reportHead, usageSection } from "../stages/markdown.js";
import type { SyncEntry, WikiSync } from "./result.js";

export function syncMarkdown(result: WikiSync, attribution?: string): string {
  const { wiki, pages, entries, failures, warnings, usage } = result;
  const flaggedAs = (classification: SyncEntry["classification"]): string[] =>
    entries.filter((entry) => entry.classification === classification).map((entry) => entrySection(entry, result));
  return sections(
    reportHead("Wiki Sync", wiki.repository, attribution),
    `Pages examined: ${pages}. Flagged: ${entries.length}.`,
    section("Stale", ...flaggedAs("stale")),
    section("Redundant", ...flaggedAs("redundant")),
    notesSection(warnings),
    usageSection(usage),
    section("INCOMPLETE", bullets(failures.map(codeSpan))),
  );
}

function entrySection(entry: SyncEntry, { pruned }: WikiSync): string {
  const { path, reason, missing = [], superseded_by, kept_because } = entry;
  const keptFor = kept_because ?? pruned?.skipped.find((page) => page.path === path)?.reason;
  const fate = pruned ? "**Deleted.**" : "**Can be pruned.**";
  return sections(
    `### ${codeSpan(path)}`,
    contain(reason),
    missing.length > 0 && `Said to be gone: ${missing.map(codeSpan).join(", ")}`,
    superseded_by && `Replaced by: ${codeSpan(superseded_by)}`,
    keptFor ? `**Kept**: ${codeSpan(keptFor)}` : fate,
  );
}
