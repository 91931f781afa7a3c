import { type Repository, treeAt } from "@planwerk/git";
import type { Guidance } from "@planwerk/prompts";
import { withGrounding } from "./grounding.js";
import type { KnowledgeOptions } from "./knowledge.js";
import type { Site } from "./run-pass.js";
import type { Surroundings } from "./services.js";

/** Runs `work` with what an editing session is told, all of it read at `rulesRef`, and where it runs. */
export function withEditingGround<T>(
  repository: Repository,
  { rulesRef, knowledge, isFork }: { rulesRef: string; knowledge?: KnowledgeOptions; isFork?: boolean },
  surroundings: Surroundings,
  work: (guidance: Guidance, site: Site) => Promise<T>,
): Promise<T> {
  const project = { repository, files: treeAt(repository, "HEAD") };
  const settings = { knowledge, rules: treeAt(repository, rulesRef), editing: true };
  return withGrounding(project, settings, surroundings, async ({ guidance, site }) => {
    const trust = await editingSite(repository, rulesRef, { isFork });
    // A session that does not load the checkout's settings cannot invoke its skills.
    return work(trust.trustCheckout ? guidance : { ...guidance, skills: undefined }, { ...site, ...trust });
  });
}

const AGENT_FILES = ["**/.claude/**", "**/CLAUDE.md", "**/CLAUDE.local.md", ".mcp.json"].map(
  (glob) => `:(glob,icase)${glob}`,
);

/** Where an editing session runs. It loads the checkout's Claude Code files only if they are the base's, and never a fork's. */
async function editingSite(repository: Repository, base: string, { isFork = false } = {}): Promise<Site> {
  const [compared, untracked] = await Promise.all([
    repository.attempt(["diff", "--quiet", "--no-ext-diff", "--no-textconv", base, "--", ...AGENT_FILES]),
    repository.run(["ls-files", "--others", "--exclude-standard", "--", ...AGENT_FILES]),
  ]);
  return { cwd: repository.root, trustCheckout: !isFork && compared.ok && untracked === "" };
}
