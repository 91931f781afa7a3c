/** Every `PLANWERK_` variable, with what it sets. `variable` reads no other, so the reference lists them all. */
export const VARIABLES = {
  CLAUDE_MODEL: "`--claude-model`",
  CLAUDE_EFFORT: "`--claude-effort`",
  FINDER_MODEL: "`--finder-model`",
  FINDER_EFFORT: "`--finder-effort`",
  STRUCTURE_MODEL: "`--structure-model`",
  STRUCTURE_EFFORT: "`--structure-effort`",
  PLAN_MODEL: "`--plan-model`",
  PLAN_EFFORT: "`--plan-effort`",
  IMPLEMENT_MODEL: "`--implement-model`",
  IMPLEMENT_EFFORT: "The effort of the implementing session",
  IMPLEMENT_WORKER_MODEL: "`--implement-worker-model`",
  IMPLEMENT_WORKER_EFFORT: "`--implement-worker-effort`",
  BRAIN_REVIEW_MODEL: "`brain bootstrap --review-model`",
  BRAIN_REVIEW_EFFORT: "`brain bootstrap --review-effort`",
  CLAUDE_TIMEOUT: "`--claude-timeout`",
  CLAUDE_INHERIT_USER_CONFIG: "`--claude-inherit-user-config`",
  SHOW_CLAUDE_OUTPUT: "`--show-claude-output`",
  MAX_PATTERNS: "`--max-patterns`",
  REMOTE_PATTERNS_TTL: "`--remote-patterns-ttl`",
  WIKI: "`--wiki`",
  WIKI_REF: "`--wiki-ref`",
  CAPTURE_WIKI: "`--capture-wiki`",
  BRAIN: "`--brain`",
  REPORT_FILE: "A file to which `review`, `audit` and `hygiene` also write their report as Markdown",
} as const;

export type Variable = keyof typeof VARIABLES;

/** The tiers that have a `_MODEL` and an `_EFFORT` variable. */
export type TierVariable = Variable extends infer Name ? (Name extends `${infer Tier}_MODEL` ? Tier : never) : never;
