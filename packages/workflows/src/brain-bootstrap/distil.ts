import { posix } from "node:path";
import { readUnit, type Source, type Unit } from "@planwerk/brain";
import {
  loadMemory,
  parsePattern,
  readerOf,
  renderMemoryIndex,
  WIKI_MEMORY,
  WIKI_PATTERNS,
  writeSessionDirectory,
} from "@planwerk/patterns";
import { brainAnalysisPass, brainReviewPass, type PageProposal, type PageVerdict } from "@planwerk/prompts";
import { withProvenance } from "../stages/page-marker.js";
import { runPass } from "../stages/run-pass.js";
import type { Services } from "../stages/services.js";
import { type Pages, readLocalPages, type WorkingSet, writeLocalPage } from "./working-set.js";

export interface PageRuling extends Omit<PageVerdict, "text"> {
  unit: string;
}

export interface Bench {
  source: Source;
  set: WorkingSet;
  /** The default branch's checkout. */
  cwd: string;
}

/** Has one session propose pages from a unit and another judge them, and stores those that stand. */
export async function distil(unit: Unit, { source, set, cwd }: Bench, services: Services): Promise<PageRuling[]> {
  const warn = (message: string): void => services.onEvent?.({ type: "warning", message: `${unit.id}: ${message}` });
  const { texts, cut } = await readUnit(source, unit);
  if (cut > 0) warn(`it is too long to read whole, so ${cut} of its texts were shortened or left out.`);
  const pages = await readLocalPages(set);
  const memory = await writeSessionDirectory(filesIn(pages, WIKI_MEMORY), services);
  const patterns = await writeSessionDirectory(filesIn(pages, WIKI_PATTERNS), services);
  try {
    const site = { cwd, directories: [memory, patterns] };
    const input = {
      texts,
      pages: { index: await indexOf(pages), memoryFolder: memory.path, patternFolder: patterns.path },
    };
    const proposals = placed((await runPass(brainAnalysisPass, input, site, services)).reply.pages, pages);
    if (proposals.length === 0) return [];
    const { verdicts } = (await runPass(brainReviewPass(proposals), input, site, services)).reply;

    const now = await readLocalPages(set);
    const rulings: PageRuling[] = [];
    for (const { path, verdict, reason, text: revised } of verdicts) {
      const text = verdict === "revise" ? revised : proposals.find((one) => one.path === path)?.text;
      const wasEdited = now.get(path) !== pages.get(path);
      if (verdict !== "reject" && text && !wasEdited) {
        await writeLocalPage(set, path, withProvenance(text, set.state.repository + unit.origin, pages.get(path)));
      }
      const ruling = wasEdited
        ? { verdict: "reject" as const, reason: "It was edited meanwhile." }
        : { verdict, reason };
      rulings.push({ unit: unit.id, path, ...ruling });
    }
    return rulings;
  } finally {
    await Promise.all([memory.dispose(), patterns.dispose()]);
  }
}

/** Points each proposal at the page that it means, or at a file name that every wiki and shell accepts. */
function placed(proposals: readonly PageProposal[], pages: Pages): PageProposal[] {
  const slugged = (path: string): string => {
    const name = posix.basename(path, ".md").match(/[\p{L}\p{N}]+/gu) ?? ["page"];
    return `${posix.dirname(path)}/${name.join("-")}.md`.toLowerCase();
  };
  const existing = new Map([...pages.keys()].map((path) => [slugged(path), path]));
  const byPath = proposals.map((proposal): [string, PageProposal] => {
    const slug = slugged(proposal.path);
    const path = pages.has(proposal.path) ? proposal.path : (existing.get(slug) ?? slug);
    return [path, { ...proposal, path }];
  });
  return [...new Map(byPath).values()];
}

/** The pages directly in a folder, by file name. Only those can be proposed again. */
function filesIn(pages: Pages, folder: string): Record<string, string> {
  const inside = [...pages].filter(([path]) => posix.dirname(path).toLowerCase() === folder);
  return Object.fromEntries(inside.map(([path, text]) => [posix.basename(path), text]));
}

async function indexOf(pages: Pages): Promise<string> {
  const memory = await loadMemory(readerOf(Object.fromEntries(pages)), () => {});
  const patterns = Object.entries(filesIn(pages, WIKI_PATTERNS)).flatMap(([name, text]) => {
    const pattern = parsePattern(text)?.pattern;
    return pattern
      ? { file: `${WIKI_PATTERNS}/${name}`, title: pattern.name, summary: pattern.detection_hint, text }
      : [];
  });
  const { text, unlisted } = renderMemoryIndex([
    ...memory.map((page) => ({ ...page, file: `${WIKI_MEMORY}/${page.file}` })),
    ...patterns,
  ]);
  return unlisted > 0 ? `${text}\n${unlisted} more pages are in the two folders.` : text;
}
