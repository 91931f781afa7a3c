import { formatItem, type Issue } from "@planwerk/github";
import type { Usage } from "@planwerk/runner";
import type { Standings } from "./board.js";
import type { ShipResult, SubIssue } from "./result.js";

/** `own` is what this run did. Another machine's failure is on the board, and is not this run's. */
export function resultOf(meta: Issue, board: SubIssue[], own: Standings, usage: Usage): ShipResult {
  const states = [...own.values()].map(({ state }) => state);
  const trouble = (["stopped", "failed"] as const).find((state) => states.includes(state));
  return {
    version: 1,
    meta_issue: { reference: formatItem(meta), number: meta.number, url: meta.url },
    outcome: trouble ?? (board.every(({ state }) => state === "delivered") ? "delivered" : "waiting"),
    sub_issues: board,
    usage,
  };
}
