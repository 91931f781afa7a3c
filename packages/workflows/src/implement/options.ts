import type { WorkspaceMode } from "@planwerk/checks";
import type { Attribution, GitHubClient, ItemRef } from "@planwerk/github";
import type { CaptureOptions } from "../capture/capture.js";
import type { IssueContext } from "../issue/context.js";
import type { ApprovalOptions } from "../plan/approval.js";
import type { StartedBy } from "../runs/record.js";
import type { KnowledgeOptions } from "../stages/knowledge.js";

/** The first argument of `implement(request, options, services)`. An issue is worked on in a clone of planwerk's own, unless `directory` names a checkout. */
export type ImplementRequest =
  | { issue: IssueContext; github: GitHubClient; directory?: string }
  | { task: string; directory: string }
  | { plan: string; directory: string };

/** Nothing prompts unless an `approver` is given. `approval` defaults to `skip`, or to `required` for a parked plan. */
export interface ImplementOptions extends ApprovalOptions {
  /** These default to `true`. */
  plan?: boolean;
  planReuse?: boolean;
  planComment?: boolean;
  reportComment?: boolean;
  simplify?: boolean;
  review?: boolean;
  specialists?: boolean;
  /** `false` starts another run on another branch, and pushes nothing unfinished. */
  resume?: boolean;
  /** The run to go on with. Defaults to the subject's latest. */
  runId?: string;
  /**
   * Asked when a finished run's pull request has moved from `origin` to `head`. With `true` that run's result, which
   * describes `origin`, still answers. By default another run takes up the branch.
   */
  acceptsHead?(pull: ItemRef, commits: { head: string; origin: string }): Promise<boolean>;

  maxReviewIterations?: number;
  /** Has a read-only session judge the acceptance criteria. */
  verify?: boolean;
  /** Records the plan in the repository's documentation first. */
  document?: boolean;
  /** Accepts an issue without acceptance criteria. */
  allowUnelaborated?: boolean;
  /** The implementing session delegates to a subagent on the `worker` tier. */
  orchestrate?: boolean;
  /** The deadline of the implementing session. Defaults to eight hours. */
  timeoutMs?: number;

  /** In a checkout: where to work. Defaults to `auto`. */
  workspace?: WorkspaceMode;
  /** The branch to start from and to open the pull request against. Defaults to the default branch. */
  base?: string;
  /** The `default-branch` mode does neither unless it is told to. `push` implies `commit`. */
  commit?: boolean;
  push?: boolean;

  knowledge?: KnowledgeOptions;
  /** With a wiki, proposes pages from the finished run. */
  capture?: CaptureOptions;
  /** The config's `checks`, `pass-env` and `review.ignore`. */
  checks?: unknown;
  passEnv?: readonly string[];
  ignore?: readonly string[];
  /** For footers. */
  credit?: Attribution;
  startedBy?: StartedBy;
}
