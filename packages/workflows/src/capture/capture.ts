import { type Draft, isCounted, isUngrounded, sortFindings } from "@planwerk/hygiene";
import { nameKey, WIKI_PATTERNS, writeWikiPages } from "@planwerk/patterns";
import { capturePass, type Rejection } from "@planwerk/prompts";
import { type KnowledgeOptions, loadKnowledge, wikiAddress } from "../stages/knowledge.js";
import { withProvenance } from "../stages/page-marker.js";
import type { Project } from "../stages/project.js";
import { runPass } from "../stages/run-pass.js";
import type { Services } from "../stages/services.js";
import { survivable, warnOf } from "../stages/survivable.js";
import { type Pages, placed, readPages, withPageFolders } from "../stages/wiki-pages.js";
import type { Capture, CapturedPage } from "./result.js";

/** What a run learned. Findings alone can give review patterns, but no memory pages. */
export interface CaptureMaterial {
  /** What new pages say that they came from: `owner/repo#12`, or a repository. */
  origin: string;
  findings?: readonly Draft[];
  /** Asked only if the pass is going to run. */
  rejections?(): Promise<Rejection[]>;
  /** The plan and the implementation report, as Markdown. */
  plan?: string;
  report?: string;
}

export interface CaptureOptions {
  /** The gate. Without it, or when it says no, pages are only proposed. */
  confirmWrite?(pages: readonly CapturedPage[]): Promise<boolean>;
}

/** The checkout that the session reads, and the files that hold the rules. Without a `tree` nothing is cached. */
type Place = Pick<Project, "repository" | "files"> & { tree?: string };

const MAX_FINDINGS = 50;

/**
 * Proposes wiki pages from a finished run, and writes them if the gate agrees. Without a wiki it returns nothing.
 * A failure is a warning and a status, because the run's own work is done by now.
 */
export async function captureKnowledge(
  material: CaptureMaterial,
  place: Place,
  { knowledge = {}, confirmWrite }: CaptureOptions & { knowledge?: KnowledgeOptions },
  services: Services,
): Promise<Capture | undefined> {
  const address = await wikiAddress(knowledge);
  if (!address) return undefined;
  const { env, signal, onEvent } = services;
  let pages: CapturedPage[] = [];
  try {
    const proposed = await proposePages(material, place, knowledge, services);
    if (!proposed) return { status: "skipped", reason: "The run gave nothing to learn from.", pages };
    pages = proposed.pages;
    if (pages.length === 0 || !(await confirmWrite?.(pages))) return { status: "done", pages };

    const changes = pages.map(({ path, text }) => ({ path, text, expected: proposed.seen.get(path) ?? null }));
    const message = `Add what ${material.origin} taught`;
    return { status: "done", pages, written: await writeWikiPages(address, changes, { message, env, signal }) };
  } catch (error) {
    const reason = survivable(error);
    onEvent?.({ type: "warning", message: `Capture failed. ${reason}` });
    return { status: "failed", reason, pages };
  }
}

async function proposePages(
  material: CaptureMaterial,
  { repository, files, tree }: Place,
  options: KnowledgeOptions,
  services: Services,
): Promise<{ pages: CapturedPage[]; seen: Pages } | undefined> {
  const { origin, plan, report } = material;
  const rejections =
    (await material.rejections?.().catch(warnOf("Dismissed findings could not be read", services))) ?? [];
  const mayRemember = Boolean(plan || report) || rejections.length > 0;
  const standing = (material.findings ?? []).filter((finding) => isCounted(finding) && !isUngrounded(finding));
  if (standing.length === 0 && !mayRemember) return undefined;

  const everyPattern = { ...options, maxPatterns: 0, brain: undefined };
  const { patterns, wiki } = await loadKnowledge({ base: files }, everyPattern, services);
  const catalog = patterns.map(({ name }) => name);
  const known = new Set(catalog.map(nameKey));
  const findings = sortFindings(standing.filter(({ pattern = "" }) => !known.has(nameKey(pattern))));
  if (!wiki || (findings.length === 0 && !mayRemember)) return undefined;

  // The run has already warned of the pages that cannot be read.
  const seen = await readPages(wiki.files, () => {});
  const { reply } = await withPageFolders(seen, services, (view, directories) => {
    const input = { pages: view, catalog, findings: findings.slice(0, MAX_FINDINGS), rejections, plan, report };
    return runPass(capturePass, input, { cwd: repository.root, tree, directories }, services);
  });
  const pages = placed(reply.pages, seen)
    .filter(({ path }) => mayRemember || path.startsWith(`${WIKI_PATTERNS}/`))
    .map(({ path, text, reason }) => ({
      path,
      text: withProvenance(text, origin, seen.get(path)),
      reason,
      replaces: seen.has(path),
    }))
    .filter(({ path, text }) => text.trim() !== seen.get(path)?.trim());
  return { pages, seen };
}
