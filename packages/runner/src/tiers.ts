import { usageError } from "@planwerk/core";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export type Tier = "main" | "finder" | "structure" | "plan" | "implement" | "worker" | "brain-review";

export interface ModelChoice {
  /** An alias such as `opus`, or a full model id. */
  model: string;
  effort: Effort;
}

/** Overrides by tier. What is left out keeps its default. */
export type TierSettings = Partial<Record<Tier, Partial<ModelChoice>>>;

/** Every tier's model and effort. `finder` and `implement` follow `main`, and `worker` takes `implement`'s model. */
export function resolveTiers(settings: TierSettings = {}): Record<Tier, ModelChoice> {
  const choose = (tier: Tier, fallback: ModelChoice): ModelChoice =>
    checked(tier, {
      model: settings[tier]?.model?.trim() || fallback.model,
      effort: settings[tier]?.effort || fallback.effort,
    });
  const main = choose("main", { model: "opus", effort: "xhigh" });
  const implement = choose("implement", main);
  return {
    main,
    implement,
    finder: choose("finder", main),
    structure: choose("structure", { model: "sonnet", effort: "xhigh" }),
    plan: choose("plan", { model: "opus", effort: "xhigh" }),
    worker: choose("worker", { model: implement.model, effort: "xhigh" }),
    "brain-review": choose("brain-review", { model: "fable", effort: "high" }),
  };
}

// Claude Code only warns about a bad effort, and would go on with another.
function checked(tier: Tier, choice: ModelChoice): ModelChoice {
  if (EFFORTS.includes(choice.effort)) return choice;
  throw usageError(
    "runner.bad-option",
    `"${choice.effort}" is not an effort (${tier} tier).`,
    `Use one of ${EFFORTS.join(", ")}.`,
  );
}
