import type { Effort } from "@planwerk/runner";
import { APPROVAL_MODES, type Approval } from "@planwerk/workflows/plan";
import type { Command } from "commander";
import { effort } from "./global.js";
import { oneOf, text } from "./values.js";

export interface PlanningFlags {
  planModel?: string;
  planEffort?: Effort;
  approval?: Approval["mode"];
  planComment?: boolean;
}

/** The flags of every command that plans. */
export function addPlanningFlags(command: Command, approval: Approval["mode"]): Command {
  return command
    .option("--plan-model <model>", "the model that plans (default: opus)", text)
    .option("--plan-effort <effort>", "its effort (default: xhigh)", effort)
    .option(
      "--approval <mode>",
      "auto (wait ten minutes at a terminal), required or skip",
      oneOf(APPROVAL_MODES),
      approval,
    )
    .option("--no-plan-comment", "do not post the plan on the issue");
}
