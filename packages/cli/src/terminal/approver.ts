import { printable } from "@planwerk/core";
import type { Approver } from "@planwerk/workflows/plan";
import type { Invocation } from "../invocation.js";
import { askText, canAsk, chooseOne } from "./questions.js";

/** The person at the terminal, if there is one. */
export function terminalApprover(invocation: Invocation): Approver | undefined {
  if (!canAsk()) return undefined;
  const { progress } = invocation;
  return {
    decide(plan, signal) {
      progress.clear();
      process.stderr.write(`\n${printable(plan)}\n\n`);
      return chooseOne({ progress, signal }, "Go on with this plan?", [
        { value: "continue", label: "Continue" },
        { value: "replan", label: "Plan again", hint: "say what to change" },
        { value: "stop", label: "Stop" },
      ] as const);
    },
    instructions: () => askText(invocation, "What should be different?"),
  };
}
