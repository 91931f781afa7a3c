import * as z from "zod";
import { editingSystem, StatusClaim } from "../blocks/editing.js";
import { barePullPrompt, feedbackBlock, type PullWork, pullBlock } from "../blocks/pull.js";
import type { Pass } from "../pass.js";
import { section, sections, untrusted } from "../text.js";

const words = z.string().regex(/\S/);

export const FixReply = StatusClaim.extend({
  commit_message: words.describe("For all of your edits, in the manner of the repository's log"),
  causes: z.array(z.object({ check: words, cause: words.describe("Why it failed, and what you changed") })),
});
export type FixReply = z.infer<typeof FixReply>;

export interface FixInput extends PullWork {
  checks: readonly { name: string; reason: string; excerpt: string }[];
  /** What earlier fixes did, after which CI was still red. */
  earlier: readonly string[];
}

const goal = "# Repairing CI\n\nMake this pull request's red checks pass by removing the cause of each failure.";

const method = `For each check, find the command that CI runs and reproduce the failure if this machine can. Then decide which is wrong, the code or the test, by what the pull request is for. Change a test's expectation only when the pull request means to change that behaviour, and say so as a concern. Retries, longer timeouts and suppressed warnings hide a cause; they do not remove it.

If the cause lies outside the repository, such as a runner or a service that was down, change nothing and say what shows it.`;

/** A matrix can fail in a hundred jobs for one reason. */
const EXCERPT_BUDGET = 64_000;

export const fixPass: Pass<FixInput, FixReply> = {
  name: "fix",
  tier: "main",
  access: "edit",
  reply: FixReply,
  prompt: (input) => ({
    system: editingSystem(goal, "program", input.guidance),
    shared: pullBlock(input),
    task: sections(
      checksBlock(input),
      section("Fixes after which CI was still red", ...input.earlier.map((text) => untrusted("earlier", text))),
      feedbackBlock(input),
      section(
        "Your task",
        method,
        "You are done when each check has its cause in your reply, and you have seen each command that runs here pass. A program refuses a fix that deletes, renames or skips a test.",
      ),
    ),
  }),
};

export function bareFixPrompt(input: FixInput, { fold }: { fold: boolean }): string {
  const landing = fold
    ? "If the branch is your own, fold each repair into the commit at fault, push, and replace the SHAs in the description that the fold rewrote. On somebody else's branch, add a commit."
    : "Add the repair as a commit, and push.";
  const end = "You are done when CI is green on the head that you pushed, or you have named what keeps it red.";
  return barePullPrompt(goal, input, checksBlock(input), section("Your task", method, landing, end));
}

function checksBlock({ checks }: FixInput): string {
  let left = EXCERPT_BUDGET;
  const blocks = checks.map(({ name, reason, excerpt }) => {
    const fits = excerpt.length <= left;
    if (fits) left -= excerpt.length;
    const log = fits ? excerpt || "(No log could be read.)" : "(Its log is left out for length.)";
    return untrusted("check", sections(`${name}: ${reason}`, log));
  });
  return section("The red checks", ...blocks);
}
