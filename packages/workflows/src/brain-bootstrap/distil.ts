import { readUnit, type Source, type Unit } from "@planwerk/brain";
import { brainAnalysisPass, brainReviewPass, type PageVerdict } from "@planwerk/prompts";
import { withProvenance } from "../stages/page-marker.js";
import { runPass } from "../stages/run-pass.js";
import type { Services } from "../stages/services.js";
import { placed, withPageFolders } from "../stages/wiki-pages.js";
import { readLocalPages, type WorkingSet, writeLocalPage } from "./working-set.js";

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
  return withPageFolders(pages, services, async (view, directories) => {
    const site = { cwd, directories };
    const input = { texts, pages: view };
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
  });
}
