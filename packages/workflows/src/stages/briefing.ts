import { join } from "node:path";
import { messageOf } from "@planwerk/core";
import {
  type MemoryPage,
  memoryFiles,
  type Pattern,
  patternFiles,
  renderMemoryIndex,
  renderMemoryPages,
  renderPatternIndex,
  renderPatterns,
  type SessionDirectory,
  writeSessionDirectory,
} from "@planwerk/patterns";
import { bullets, type Guidance, sections } from "@planwerk/prompts";
import type { Knowledge } from "./knowledge.js";
import type { Site } from "./run-pass.js";
import type { Surroundings } from "./services.js";

export interface BriefingOptions {
  /** Finders get the `bodies`. Every other session gets the `index`, and reads a pattern's file when it needs one. */
  patterns: "bodies" | "index";
  /** Adds the repository's skills and style guide. */
  editing?: boolean;
  /** Writes no directory and puts everything in the text, for a prompt that is read after this run has ended. */
  printed?: boolean;
}

export interface Briefing {
  /** For a pass's input. */
  guidance: Guidance;
  /** For its site. The digests put their content into the cache key. */
  directories: SessionDirectory[];
  /** For its site too: the rule that allows the search which `guidance` offers, and the mirror's revision. */
  search: Pick<Site, "allowedTools" | "revisions" | "incidental">;
  warnings: string[];
  /** Removes the directories. */
  dispose(): Promise<void>;
}

const STYLE_GUIDE = "STYLE_GUIDE.md";

/** Turns knowledge into prompt text and the directories that it points to. Where none can be written, the text has it all. */
export async function briefSessions(
  { patterns, rules, wiki, brain }: Knowledge,
  { patterns: form, editing = false, printed = false }: BriefingOptions,
  { env }: Surroundings = {},
): Promise<Briefing> {
  const directories: SessionDirectory[] = [];
  const warnings: string[] = [];
  const write = async (what: string, files: Record<string, string>): Promise<string | undefined> => {
    if (printed || Object.keys(files).length === 0) return undefined;
    try {
      const directory = await writeSessionDirectory(files, { env });
      directories.push(directory);
      return directory.path;
    } catch (error) {
      warnings.push(`No directory could be written for ${what}, so the prompt stands in: ${messageOf(error)}`);
      return undefined;
    }
  };

  const pages = wiki?.memory ?? [];
  const patternsAt = form === "index" ? await write("the patterns", patternFiles(patterns)) : undefined;
  const memory = memoryText(pages, await write("the memory", memoryFiles(pages)));
  if (memory.unlisted > 0) warnings.push(`${memory.unlisted} memory pages do not fit in the prompt's 64 KB.`);
  const guidance: Guidance = {
    patterns: patternsText(patterns, patternsAt),
    instructions: instructionsText(rules),
    glossary: rules.glossary?.text,
    memory: memory.text,
  };
  if (editing) guidance.skills = bullets(rules.skills.map(({ name, description }) => `${name}: ${description}`));
  if (editing && rules.styleGuide) {
    // The checkout's own copy is the branch's to rewrite.
    const copyAt = await write("the style guide", { [STYLE_GUIDE]: rules.styleGuide.text });
    guidance.styleGuide = copyAt ? join(copyAt, STYLE_GUIDE) : rules.styleGuide.path;
  }
  // A free-text search would bring any commenter's words into a session that commits.
  const offered = editing ? undefined : brain;
  guidance.history = offered;
  const search = offered
    ? { allowedTools: [offered.rule], revisions: [offered.revision], incidental: offered.syncedAt }
    : {};
  const dispose = async (): Promise<void> => void (await Promise.all(directories.map((each) => each.dispose())));
  return { guidance, directories, search, warnings, dispose };
}

export function instructionsText({ instructions }: Knowledge["rules"]): string {
  return sections(...instructions.map(({ path, text }) => `File: ${path}\n${text}`));
}

function patternsText(patterns: readonly Pattern[], directory: string | undefined): string {
  if (!directory) return renderPatterns(patterns);
  const lead = `Each line names a file in ${directory}. Read it in full before you work where its hint fits.`;
  return sections(lead, renderPatternIndex(patterns));
}

function memoryText(pages: readonly MemoryPage[], directory: string | undefined): { text: string; unlisted: number } {
  const { text, unlisted } = directory ? renderMemoryIndex(pages) : renderMemoryPages(pages);
  const rest = `${unlisted} more pages are left out here.${directory ? " List the directory to see them." : ""}`;
  return {
    text: sections(directory && `Each line names a file in ${directory}.`, text, unlisted > 0 && rest),
    unlisted,
  };
}
