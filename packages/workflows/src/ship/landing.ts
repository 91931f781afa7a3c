import type { GitHubClient, ItemRef, MergeMethod } from "@planwerk/github";
import type { LimitFunction } from "p-limit";
import type { CiReading } from "../stages/ci.js";
import type { Concern } from "../stages/concerns.js";
import type { Services } from "../stages/services.js";
import type { ShipOptions, Standing } from "./result.js";

/** What the work on every Sub Issue shares. */
export interface Shipment {
  github: GitHubClient;
  options: ShipOptions;
  services: Services;
  method: MergeMethod;
  /** Lets one merge through at a time. */
  inTurn: LimitFunction;
  /** How often one pull request may have to be tested again before its merge. */
  retests: number;
}

/** One Sub Issue's pull request on its way in. */
export interface Landing extends Shipment {
  issue: ItemRef;
  pull: ItemRef;
  /** The branch that the work is meant for, and its commit that the work was built on. */
  base: { branch: string; sha: string };
  /** The commit that `implement` checked and reviewed. */
  reviewed: string;
  hasLocalChecks: boolean;
  /** All that any step has raised. */
  concerns: Concern[];
}

/** What lets a head be merged. */
export interface Proof {
  ci: CiReading;
  /** The base's commit that the head is known to work with. */
  testedWith: string;
}

export type Ending = Pick<Standing, "state" | "reason">;

export const DELIVERED: Ending = { state: "delivered", reason: "" };

export function held(reason: string): Ending {
  return { state: "held", reason };
}

export function failed(reason: string): Ending {
  return { state: "failed", reason };
}
