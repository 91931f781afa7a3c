import { isDeepStrictEqual } from "node:util";
import {
  type ElaborationReply,
  type ElaborationSubject,
  type ElaborationVerdict,
  elaboratePass,
  elaborationReviewPass,
  PASSING_SCORE,
} from "@planwerk/prompts";
import { RunnerError } from "@planwerk/runner";
import { renderIssue } from "../issue/render.js";
import type { Project } from "../stages/project.js";
import { type PassResult, runPass, type Site } from "../stages/run-pass.js";
import type { Services } from "../stages/services.js";
import { contentOf } from "./content.js";
import { provenGaps } from "./gaps.js";

export interface Desk {
  subject: ElaborationSubject;
  project: Project;
  site: Site;
  services: Services;
}

/** A draft and what was found out about that very draft. */
export interface Judged {
  draft: ElaborationReply;
  model: string;
  proven: string[];
  verdict?: ElaborationVerdict;
}

export interface Refined extends Judged {
  /** Why the rounds ended early. */
  failure?: string;
}

/**
 * Writes up to `drafts` drafts, each from the gaps of the one before, and returns the best. No refinement follows the
 * last judgement, so a score always belongs to the text that carries it.
 */
export async function bestDraft(desk: Desk, { drafts, review }: { drafts: number; review: boolean }): Promise<Refined> {
  const { subject, site, services } = desk;
  let latest = await checked(await runPass(elaboratePass, subject, site, services), desk);
  let best = latest;
  try {
    for (let round = 1; ; round++) {
      if (review) latest = { ...latest, verdict: await score(latest.draft, desk) };
      if (round === 1 || merit(latest) >= merit(best)) best = latest;
      if (round >= drafts || gapsOf(latest).length === 0) return best;

      const earlier = { draft: latest.draft, gaps: gapsOf(latest), target: latest.verdict?.target };
      const refined = await runPass(elaboratePass, { ...subject, earlier }, site, services);
      if (isDeepStrictEqual(refined.reply, latest.draft)) return best;
      latest = await checked(refined, desk);
    }
  } catch (error) {
    if (!(error instanceof RunnerError) || error.kind === "cancelled") throw error;
    return { ...best, failure: error.message };
  }
}

/** What keeps a draft from passing. The gaps of a passing score do not. */
export function gapsOf({ proven, verdict }: Judged): string[] {
  return [...proven, ...(verdict && verdict.score < PASSING_SCORE ? verdict.gaps : [])];
}

async function checked({ reply, model }: PassResult<ElaborationReply>, { subject, project }: Desk): Promise<Judged> {
  return { draft: reply, model, proven: await provenGaps(reply, subject, project) };
}

/** The reviewer judges the draft as its reader will meet it, who has no project memory and no search. */
async function score(draft: ElaborationReply, { subject, site, services }: Desk): Promise<ElaborationVerdict> {
  const { instructions, glossary } = subject.guidance ?? {};
  const input = { ...subject, guidance: { instructions, glossary }, draft: renderIssue(contentOf(draft)) };
  const { reply } = await runPass(elaborationReviewPass, input, { cwd: site.cwd, tree: site.tree }, services);
  services.onEvent?.({ type: "step", message: `The draft scores ${reply.score}/10` });
  return reply;
}

/** A fault that the program proved outweighs any score. */
function merit({ proven, verdict }: Judged): number {
  return (verdict?.score ?? 0) - 11 * proven.length;
}
