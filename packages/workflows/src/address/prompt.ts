import { addressPass, bareAddressPrompt, promptText } from "@planwerk/prompts";
import { printedBriefing } from "../pull-work/briefing.js";
import type { PullTarget } from "../pull-work/target.js";
import type { Surroundings } from "../stages/services.js";
import type { AddressOptions } from "./result.js";
import { selectThreads } from "./select.js";

/** What one session would be sent for all the selected threads. `bare` makes it for a person's own session. */
export async function addressPrompt(
  target: PullTarget,
  options: AddressOptions & { bare?: boolean },
  surroundings: Surroundings = {},
): Promise<string> {
  const { selected } = await selectThreads(target, options);
  if (selected.length === 0)
    surroundings.onEvent?.({ type: "warning", message: "No thread is selected, so the prompt asks for nothing." });
  const input = { ...(await printedBriefing(target, options, surroundings)), threads: selected };
  return options.bare ? bareAddressPrompt(input) : promptText(addressPass.prompt(input));
}
