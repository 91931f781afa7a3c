import { type CheckEvent, describeEnding, type ProposedCheck, type Repairer } from "@planwerk/checks";
import { openRepository, treeAt } from "@planwerk/git";
import { loadRules } from "@planwerk/patterns";
import { type Guidance, proposeChecksPass, repairChecksPass } from "@planwerk/prompts";
import { instructionsText } from "../stages/briefing.js";
import { runPass, type Site } from "../stages/run-pass.js";
import type { Services, Surroundings } from "../stages/services.js";

/** Asks a read-only session which commands check the checkout at `root`. `findChecks` validates the answer. */
export async function proposeChecks(root: string, services: Services): Promise<ProposedCheck[]> {
  return (await runPass(proposeChecksPass, {}, { cwd: root }, services)).reply.checks;
}

export interface RepairerOptions {
  /** What the change is for, such as its approved plan. */
  purpose?: string | undefined;
  /** Defaults to the base's instruction files. */
  guidance?: Guidance | undefined;
  site?: Omit<Site, "cwd">;
}

/** A repairer for `repairChange` that runs one editing session for each attempt. It leaves its edits uncommitted. */
export function modelRepairer(services: Services, { purpose, guidance, site }: RepairerOptions = {}): Repairer {
  return async (request) => {
    const { directory, baseRevision, changedFiles } = request;
    const baseGuidance = async (): Promise<Guidance> => {
      const repository = await openRepository(directory, { env: services.env, signal: services.signal });
      return {
        instructions: instructionsText(await loadRules(treeAt(repository, baseRevision), { paths: changedFiles })),
      };
    };
    const input = { ...request, purpose, guidance: guidance ?? (await baseGuidance()) };
    const { reply } = await runPass(repairChecksPass, input, { ...site, cwd: directory }, services);
    return { summary: reply.summary, obstacle: reply.obstacle.trim() || undefined };
  };
}

const PLACES = {
  candidate: "",
  rerun: " again",
  setup: " to set up a checkout",
  base: " on the base",
  fixer: " as a fixer",
};

/** Reports the events of `@planwerk/checks` as a workflow's steps. */
export function checkProgress({ onEvent }: Surroundings): (event: CheckEvent) => void {
  const describe = (event: CheckEvent): string => {
    switch (event.type) {
      case "command-started":
        return `Running ${event.id}${PLACES[event.phase]}`;
      case "command-ended":
        return `${event.result.id} ${describeEnding(event.result)}`;
      case "repair-started":
        return `Repair attempt ${event.attempt}`;
      case "repair-ended":
        return event.step.summary;
    }
  };
  return (event) => onEvent?.({ type: "step", message: describe(event) });
}
