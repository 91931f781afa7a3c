import type { Effort } from "@planwerk/runner";
import type { ImplementOptions } from "@planwerk/workflows/implement";
import type { Command } from "commander";
import { effort } from "./global.js";
import { addPlanningFlags, type PlanningFlags } from "./planning.js";
import { text } from "./values.js";

export interface PipelineFlags
  extends PlanningFlags,
    Pick<ImplementOptions, "planReuse" | "simplify" | "review" | "verify"> {
  /** `false` from `--no-plan`. */
  plan?: string | boolean;
  implementModel?: string;
  implementWorkerModel?: string;
  implementWorkerEffort?: Effort;
}

/** The flags of every command that implements an issue. */
export function addPipelineFlags(command: Command): Command {
  addPlanningFlags(command, "skip")
    .option("--no-plan", "implement without a plan")
    .option("--no-plan-reuse", "plan again even if the issue has a plan")
    .option("--no-simplify", "do not look for code that the change can do without")
    .option("--no-review", "do not review the change")
    .option("--verify", "have another session judge the acceptance criteria")
    .option("--implement-model <model>", "the model that implements (default: --claude-model)", text)
    .option("--implement-worker-model <model>", "have that model only oversee, and this one write the code", text)
    .option("--implement-worker-effort <effort>", "the worker's effort (default: xhigh)", effort);
  // Only a typed `--approval skip` may start a parked plan, so the default must not look like one.
  return command.setOptionValue("approval", undefined);
}
