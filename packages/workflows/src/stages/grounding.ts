import type { TreeReader } from "@planwerk/git";
import type { Domain, Guidance } from "@planwerk/prompts";
import { type BriefingOptions, briefSessions } from "./briefing.js";
import { domainsIn } from "./domains.js";
import { type Knowledge, type KnowledgeOptions, loadKnowledge } from "./knowledge.js";
import type { Project } from "./project.js";
import type { Site } from "./run-pass.js";
import type { Surroundings } from "./services.js";

export interface GroundingOptions {
  knowledge?: KnowledgeOptions;
  /** Where the rules are read. Defaults to the project's own files; for a work branch, pass its base. */
  rules?: TreeReader;
}

/** What a session that plans is told about a project, and where it runs. */
export interface Grounding {
  knowledge: Knowledge;
  guidance: Guidance;
  domains: readonly Domain[];
  relatedRepositories?: string;
  /** It names no tree, so nothing is cached unless the caller adds one. */
  site: Site;
}

/** Runs `work` with the project's rules, memory and pattern index, and then removes their directories. */
export async function withGrounding<T>(
  project: Pick<Project, "repository" | "files">,
  options: GroundingOptions & Omit<BriefingOptions, "patterns">,
  surroundings: Surroundings,
  work: (grounding: Grounding) => Promise<T>,
): Promise<T> {
  const subject = { base: options.rules ?? project.files, head: project.files };
  const knowledge = await loadKnowledge(subject, options.knowledge, surroundings);
  const briefing = await briefSessions(knowledge, { ...options, patterns: "index" }, surroundings);
  try {
    for (const message of [...knowledge.warnings, ...briefing.warnings]) {
      surroundings.onEvent?.({ type: "warning", message });
    }
    return await work({
      knowledge,
      guidance: briefing.guidance,
      domains: domainsIn(knowledge.rules.domains?.text),
      relatedRepositories: knowledge.rules.relatedRepositories?.text,
      site: { cwd: project.repository.root, directories: briefing.directories, ...briefing.search },
    });
  } finally {
    await briefing.dispose();
  }
}
