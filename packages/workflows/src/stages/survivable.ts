import { PlanwerkError } from "@planwerk/core";
import type { Surroundings } from "./services.js";

/** What to tell of a failure that a run outlives. A cancellation and a bug are thrown on. */
export function survivable(error: unknown): string {
  if (!(error instanceof PlanwerkError) || error.kind === "cancelled") throw error;
  return `${error.message} ${error.hint}`;
}

/** For a call that takes a function to warn with. */
export function warnTo({ onEvent }: Surroundings): (message: string) => void {
  return (message) => onEvent?.({ type: "warning", message });
}

/** For `catch`: turns such a failure into a warning. */
export function warnOf(consequence: string, { onEvent }: Surroundings): (error: unknown) => undefined {
  return (error) => {
    const message = `${consequence}. ${survivable(error)}`;
    onEvent?.({ type: "warning", message });
  };
}

/** For a write that the work can go on without. Resolves to whether it was made. */
export async function orWarn(
  surroundings: Surroundings,
  consequence: string,
  write: Promise<unknown>,
): Promise<boolean> {
  return (await write.then(() => true, warnOf(consequence, surroundings))) ?? false;
}
