import { createRunner, type Runner, type TierSettings } from "@planwerk/runner";
import { createPassCache } from "@planwerk/workflows/cache";
import type { Services, Surroundings } from "@planwerk/workflows/stages";
import type { Config } from "./config/schema.js";
import { effort, type GlobalFlags } from "./flags/global.js";
import type { CacheFlags, ModelFlags } from "./flags/model.js";
import { boolean, text, timeout, variable } from "./flags/values.js";
import type { TierVariable } from "./flags/variables.js";
import type { Invocation } from "./invocation.js";
import { usd } from "./terminal/describe.js";

/** Any command's invocation will do: a flag that it lacks keeps its default. */
type ModelInvocation = Invocation & { flags: GlobalFlags & ModelFlags & CacheFlags };

export function surroundings({ env, signal, progress }: Invocation): Surroundings {
  return { env, signal, onEvent: progress.onEvent };
}

/** Runs `work` with a runner and a cache, and logs what it spent however it ends. */
export async function withServices<T>(
  invocation: ModelInvocation,
  config: Config,
  work: (services: Services) => Promise<T>,
): Promise<T> {
  const { command, flags, env, progress } = invocation;
  const runner = runnerFor(invocation, config);
  const onWarning = (message: string): void => progress.onEvent({ type: "warning", message });
  const cache = flags.cache ? createPassCache({ env, command, maxAgeMs: flags.cacheMaxAge, onWarning }) : undefined;
  try {
    return await work({ ...surroundings(invocation), runner, cache });
  } finally {
    const { calls, est_cost_usd, output_tokens, cache_read_input_tokens: read, ...usage } = runner.usage();
    const input = usage.input_tokens + usage.cache_creation_input_tokens + read;
    const message = `claude usage: ${input} tokens in (${read} cached), ${output_tokens} out, ${calls} ${calls === 1 ? "call" : "calls"}, about ${usd(est_cost_usd)}`;
    if (calls > 0) progress.onEvent({ type: "step", message });
  }
}

/** Without a config it is good for `preflight`, which a command runs before it clones anything. */
export function runnerFor({ flags, env }: ModelInvocation, config?: Config): Runner {
  // `--plan-model` and PLANWERK_PLAN_MODEL set the `plan` tier, and so on.
  const given = flags as unknown as Record<string, never>;
  const tier = (flag: string, name: TierVariable): TierSettings["main"] => ({
    model: given[`${flag}Model`] ?? variable(env, `${name}_MODEL`, text),
    effort: given[`${flag}Effort`] ?? variable(env, `${name}_EFFORT`, effort),
  });
  return createRunner({
    env,
    tiers: {
      main: tier("claude", "CLAUDE"),
      finder: tier("finder", "FINDER"),
      structure: tier("structure", "STRUCTURE"),
      plan: tier("plan", "PLAN"),
      implement: tier("implement", "IMPLEMENT"),
      worker: tier("implementWorker", "IMPLEMENT_WORKER"),
      "brain-review": tier("review", "BRAIN_REVIEW"),
    },
    timeoutMs: flags.claudeTimeout ?? variable(env, "CLAUDE_TIMEOUT", timeout),
    inheritUserConfig: flags.claudeInheritUserConfig ?? variable(env, "CLAUDE_INHERIT_USER_CONFIG", boolean),
    passEnv: config?.["pass-env"],
    maxCostUsd: flags.maxCost,
    concurrency: flags.concurrency,
  });
}
