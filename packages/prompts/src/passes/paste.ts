import { dataRule } from "../blocks/conduct.js";
import { type IssueView, issueBlock } from "../blocks/issue.js";
import { section, sections } from "../text.js";

const MODES = {
  fix: {
    goal: "Fix the defect that this issue reports",
    steps: `Confirm it in the code first: the report may be old, or wrong. If it does not hold, say why and change nothing. Otherwise write a test that fails because of it, remove the cause, and fix the other places that have the same fault.

You are done when that test and the project's own checks pass, and you have said what the cause was.`,
  },
  implement: {
    goal: "Implement this issue",
    steps: `Read the code that it touches and follow the project's conventions. Build all that it asks for as one change, and nothing beyond it. Where it is wrong about the code or leaves a real decision open, ask. Test error and edge paths too, and update the documentation that the change makes untrue.

You are done when the project's own checks pass, and you have named the test or command that proves each thing it asks for.`,
  },
};

/** For a person to paste into a session of their own, where somebody can answer and no reply is parsed. */
export function pastePrompt(mode: keyof typeof MODES, issue: IssueView): string {
  const { goal, steps } = MODES[mode];
  return sections(
    `${goal}, in a checkout of its repository.`,
    dataRule,
    issueBlock(issue),
    section("Your task", steps),
  );
}
