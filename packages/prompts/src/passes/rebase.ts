import * as z from "zod";
import { dataRule, readOnlyRule, writingRule } from "../blocks/conduct.js";
import { editingSystem, StatusClaim } from "../blocks/editing.js";
import { guidanceBlock } from "../blocks/guidance.js";
import { barePullPrompt, feedbackBlock, type PullWork, pullBlock } from "../blocks/pull.js";
import type { Pass } from "../pass.js";
import { section, sections, untrusted } from "../text.js";

const words = z.string().regex(/\S/);

export const ConflictReply = StatusClaim.extend({
  resolutions: z.array(z.object({ file: words, note: words.describe("What each side wanted, and how both are kept") })),
});
export type ConflictReply = z.infer<typeof ConflictReply>;

export interface ConflictInput extends PullWork {
  /** The commit that does not apply. */
  commit: string;
  files: readonly string[];
}

const resolving = `Learn what each side set out to do before you edit. Keep both intents, with the tests of both, and add nothing of your own. Make a generated file again with its tool instead of merging it by hand. If the two intents exclude each other, do not pick one: stop and say what a person must decide.`;

export const conflictPass: Pass<ConflictInput, ConflictReply> = {
  name: "rebase-conflict",
  tier: "main",
  access: "edit",
  reply: ConflictReply,
  prompt: (input) => ({
    system: editingSystem(
      "# Resolving a conflict\n\nMake one commit of a pull request apply to its new base, so that what the commit does and what has landed there both still work.",
      "program",
      input.guidance,
    ),
    shared: pullBlock(input),
    task: sections(
      section(
        "The conflict",
        `HEAD is the new base with the commits replayed so far. \`git show ${input.commit}\` shows the commit being applied, and \`git log -p ${input.commit}..HEAD -- FILE\` the other side. A file that is binary, or that one side deleted, conflicts without markers.`,
        untrusted("files", input.files.join("\n")),
      ),
      feedbackBlock(input),
      section(
        "Your task",
        resolving,
        "You are done when each of these files has an entry and holds no conflict marker. A program checks both, and that no test of either side is lost.",
      ),
    ),
  }),
};

export const Adjustment = z.object({
  kind: z.enum(["renamed-symbol", "changed-signature", "removed-helper", "lint-rule", "semantic-change"]),
  file: words,
  detail: words.describe("What the commit assumes, and what is true now"),
  action: words,
  upstream_ref: words.optional().describe("The landed commit that changed it"),
  confidence: z.enum(["verified", "likely", "uncertain"]).optional(),
});

export const RebaseAnalysisReply = z.object({
  commits: z.array(z.object({ sha: words, adjustments: z.array(Adjustment) })),
  summary: words,
  recommendation: words.describe("One sentence: what the author should do next"),
});
export type RebaseAnalysisReply = z.infer<typeof RebaseAnalysisReply>;

export interface RebaseAnalysisInput extends PullWork {
  /** Where the branch started before the rebase. `base` is where it starts now. */
  oldBase: string;
  commits: readonly { sha: string; subject: string }[];
}

const analysing = `Git merges lines, not meaning. For each commit, list what it calls, overrides or assumes, and look whether the landed changes renamed it, changed its signature or behaviour, removed it, or brought a rule that the commit now breaks. Report only what the landed changes caused: this is no review of the pull request.`;

export const rebaseAnalysisPass: Pass<RebaseAnalysisInput, RebaseAnalysisReply> = {
  name: "rebase-analysis",
  tier: "main",
  access: "read-only",
  reply: RebaseAnalysisReply,
  prompt: (input) => ({
    system: sections(readOnlyRule, dataRule, writingRule, guidanceBlock(input.guidance)),
    task: sections(
      `Find where this freshly rebased pull request no longer fits its base. \`git log -p ${input.oldBase}..${input.base}\` shows what landed there meanwhile.`,
      pullBlock(input),
      section(
        "Its commits",
        untrusted("commits", input.commits.map(({ sha, subject }) => `${sha} ${subject}`).join("\n")),
      ),
      section("Your task", analysing, "You are done when each commit has one entry. Most need no adjustment."),
    ),
  }),
};

export function bareRebasePrompt(input: PullWork, { push }: { push: boolean }): string {
  const landing = push ? "Push, and replace the rewritten SHAs in the description." : "Do not push.";
  return barePullPrompt(
    "# Rebasing a pull request\n\nRebase this pull request onto the tip of its base, keeping its commits apart.",
    input,
    section("Conflicts", resolving, "Search each file for conflict markers before you stage it."),
    section("After the rebase", analysing, `Run the project's checks. ${landing}`),
    "You are done when your last message gives each conflict with its resolution, and each commit with what it needs, if anything.",
  );
}
