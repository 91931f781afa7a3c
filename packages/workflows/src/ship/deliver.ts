import { PlanwerkError, redact } from "@planwerk/core";
import { formatItem, type GitHubClient, type ItemRef, type MergeMethod } from "@planwerk/github";
import type { LimitFunction } from "p-limit";
import { implement } from "../implement/implement.js";
import type { Stop } from "../implement/result.js";
import { readIssueContext } from "../issue/context.js";
import { isLimit } from "../stages/driver.js";
import type { Services, WorkflowEvent } from "../stages/services.js";
import { orWarn } from "../stages/survivable.js";
import { land } from "./land.js";
import type { ShipOptions, Standing } from "./result.js";

/** What the work on every Sub Issue shares. */
export interface Shipment {
  github: GitHubClient;
  options: ShipOptions;
  services: Services;
  method: MergeMethod;
  /** Lets one merge through at a time. */
  inTurn: LimitFunction;
  mergeTries: number;
}

export type Ending = Pick<Standing, "state" | "reason">;

const AFTER_STOP: Partial<Record<Stop["cause"], Standing["state"]>> = {
  limit: "stopped",
  approval: "held",
  declined: "held",
};

/** Takes one Sub Issue as far as it can go. Whatever fails is its own result; only a cancellation is thrown. */
export async function deliver(shared: Shipment, issue: ItemRef): Promise<Standing> {
  const { github, options } = shared;
  const services = {
    ...shared.services,
    onEvent: (event: WorkflowEvent) => shared.services.onEvent?.(labelled(event, `#${issue.number}`)),
  };
  let pull_request: string | null = null;

  const work = async (): Promise<Ending> => {
    const context = await readIssueContext(github, issue, services);
    if (context.children.length > 0)
      return { state: "held", reason: "It has Sub Issues of its own, so ship it first." };
    const settings = { ...options.implement, allowUnelaborated: true };
    const implemented = await implement({ issue: context, github }, settings, services);
    const { stop, pull_request: pull, workspace, concerns } = implemented;
    if (stop) return { state: AFTER_STOP[stop.cause] ?? "failed", reason: `${stop.reason} ${stop.next_step}` };
    if (!pull) return { state: "failed", reason: "No pull request was opened." };
    pull_request = formatItem(pull, issue);
    const ending = await land({ ...shared, services }, { issue, pull, base: workspace?.base_branch }, concerns);
    // A repository can switch off the closing by keyword.
    if (ending.state === "delivered") await orWarn(services, "The issue was not closed", close(github, issue));
    return ending;
  };
  const { state, reason } = await work().catch((error): Ending => {
    if (services.signal?.aborted || !(error instanceof PlanwerkError) || error.kind === "cancelled") throw error;
    return { state: isLimit(error) ? "stopped" : "failed", reason: `${error.message} ${error.hint}` };
  });
  return { state, reason: redact(reason), pull_request };
}

async function close(github: GitHubClient, issue: ItemRef): Promise<void> {
  if ((await github.getIssue(issue)).state === "open") await github.closeIssue(issue, "completed");
}

/** Several Sub Issues write to one log. */
function labelled(event: WorkflowEvent, label: string): WorkflowEvent {
  if ("message" in event) return { ...event, message: `${label}: ${event.message}` };
  if ("pass" in event) return { ...event, pass: `${label} ${event.pass}` };
  return { ...event, stage: `${event.stage} of ${label}` };
}
