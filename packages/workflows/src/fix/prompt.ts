import { bareFixPrompt, type FixInput, fixPass, promptText } from "@planwerk/prompts";
import { printedBriefing } from "../pull-work/briefing.js";
import type { PullTarget } from "../pull-work/target.js";
import { type CiReading, readCi } from "../stages/ci.js";
import { type CiFailure, checkLabel } from "../stages/ci-failures.js";
import type { Surroundings } from "../stages/services.js";
import type { FixOptions } from "./result.js";

/** What a session would be sent for CI as it stands. `bare` makes it for a person's own session. */
export async function fixPrompt(
  target: PullTarget,
  options: FixOptions & { bare?: boolean },
  surroundings: Surroundings = {},
): Promise<string> {
  const checks = checksFor(await readCi(target.github, target.pull));
  if (checks.length === 0)
    surroundings.onEvent?.({ type: "warning", message: "No check needs a repair, so the prompt asks for nothing." });
  const input = { ...(await printedBriefing(target, options, surroundings)), checks, earlier: [] };
  return options.bare ? bareFixPrompt(input, { fold: options.fixup !== false }) : promptText(fixPass.prompt(input));
}

/** What the base shares is not this pull request's to repair. */
export function openFailures({ failures }: CiReading): CiFailure[] {
  return failures.filter(({ relation }) => relation !== "unrelated");
}

export function checksFor(ci: CiReading): FixInput["checks"] {
  return openFailures(ci).map((failure) => ({ ...failure, name: checkLabel(failure) }));
}
