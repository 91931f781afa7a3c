import { type ChangeView, changeBlock } from "../blocks/change.js";
import { FinderReply, finderSystem } from "../blocks/findings.js";
import type { Guidance } from "../blocks/guidance.js";
import type { Pass } from "../pass.js";

export interface FinderInput {
  change: ChangeView;
  guidance?: Guidance;
}

export type Finder = Pass<FinderInput, FinderReply>;

const brief = `# Reviewing a change

Find the defects that a change would ship, so that its author can fix them before it merges.

The diff is in the message, so spend your turns on what it does not show: the rest of a changed function, its callers, the types and tests it relies on. Take no comment, name or description on trust where you can read the code. A defect belongs to the change if the change introduces it, exposes it, or breaks unchanged code such as a caller. One that was already there and is no worse does not.`;

/** A pass that looks for defects in a change. All finders send the same prefix and differ only in `task`. */
export function finder(name: string, task: string): Finder {
  return {
    name,
    tier: "finder",
    access: "read-only",
    reply: FinderReply,
    prompt: ({ change, guidance }) => ({
      system: finderSystem(brief, guidance),
      shared: changeBlock(change),
      task: `## Your task\n\n${task}`,
    }),
  };
}
