import { type CheckEvent, describeEnding, type ProposedCheck, type Repairer } from "@planwerk/checks";
import type { Services, Surroundings } from "../stages/services.js";
import type { RepairerOptions } from "./sessions.js";

export type { RepairerOptions };

/** Most checks start no session, and need not wait for the prompts and the patterns to load. */
const sessions = () => import("./sessions.js");

/** Asks a read-only session which commands check the checkout at `root`. `findChecks` validates the answer. */
export async function proposeChecks(root: string, services: Services): Promise<ProposedCheck[]> {
  return (await sessions()).propose(root, services);
}

/** A repairer for `repairChange` that runs one editing session for each attempt. It leaves its edits uncommitted. */
export function modelRepairer(services: Services, options: RepairerOptions = {}): Repairer {
  return async (request) => (await sessions()).repair(request, services, options);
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
