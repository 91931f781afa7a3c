import type { RepoRef } from "@planwerk/github";
import type { ImplementOptions } from "@planwerk/workflows/implement";
import { credit } from "./attribution.js";
import { captureOptions } from "./capture.js";
import type { Config } from "./config/schema.js";
import type { CaptureFlags } from "./flags/capture.js";
import type { PipelineFlags } from "./flags/implement.js";
import type { BrainFlags, PatternFlags, WikiFlags } from "./flags/knowledge.js";
import { text, timeout, variable } from "./flags/values.js";
import type { Invocation } from "./invocation.js";
import { knowledgeOptions } from "./knowledge.js";

interface Context {
  config: Config;
  repository?: RepoRef;
  /** `config` is the default branch's, and not the user's own file. */
  atBase: boolean;
  unattended?: boolean;
}

/** What `addPipelineFlags`, the knowledge and capture flags and the config come to. */
export async function pipelineOptions(
  invocation: Invocation<PipelineFlags & PatternFlags & WikiFlags & BrainFlags & CaptureFlags>,
  { unattended, ...context }: Context,
): Promise<ImplementOptions> {
  const { flags, env, command } = invocation;
  const { config } = context;
  const { approval, planReuse, planComment, simplify, review, verify } = flags;
  const knowledge = await knowledgeOptions(invocation, { ...context, brain: !unattended });
  return {
    ...{ approval, planReuse, planComment, simplify, review, verify },
    plan: flags.plan !== false,
    orchestrate: Boolean(flags.implementWorkerModel ?? variable(env, "IMPLEMENT_WORKER_MODEL", text)),
    timeoutMs: flags.claudeTimeout ?? variable(env, "CLAUDE_TIMEOUT", timeout),
    knowledge,
    capture: captureOptions(invocation, { config, knowledge, unattended }),
    checks: config.checks,
    passEnv: config["pass-env"],
    ignore: config.review.ignore,
    credit: credit(command),
  };
}
