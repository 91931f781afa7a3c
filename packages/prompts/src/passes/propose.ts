import * as z from "zod";
import { dataRule, readOnlyRule, writingRule } from "../blocks/conduct.js";
import { type Guidance, guidanceBlock } from "../blocks/guidance.js";
import { proseRules } from "../blocks/prose.js";
import type { Pass } from "../pass.js";
import { section, sections, untrusted } from "../text.js";

export const ProposedWork = z.object({
  priority: z.enum(["HIGH", "MEDIUM", "LOW"]),
  category: z.enum(["feature", "improvement", "refactoring", "testing", "documentation", "security", "performance"]),
  title: z.string().min(1).describe("An imperative, as an issue's title"),
  description: z.string().min(1).describe("What would be different afterwards"),
  motivation: z.string().min(1).describe("Who is held back today, and what in the repository shows it"),
  scope: z.enum(["Small", "Medium", "Large"]),
  affected_areas: z.array(z.string()).describe("Paths from the repository root"),
  acceptance_criteria: z.array(z.string()).describe("Each one a result that a test or a command could check"),
});

const ProposeReply = z.object({
  repository_overview: z.string().describe("One paragraph: what the project does, for whom, and its state"),
  proposals: z.array(ProposedWork).max(20),
});

export interface ProposeInput {
  guidance?: Guidance;
  /** The text of each idea that the maintainers have turned down. */
  rejectedIdeas: readonly string[];
}

export const proposePass: Pass<ProposeInput, z.infer<typeof ProposeReply>> = {
  name: "propose",
  tier: "main",
  access: "read-only",
  reply: ProposeReply,
  prompt: ({ guidance, rejectedIdeas }) => ({
    system: sections(readOnlyRule, dataRule, writingRule, proseRules, guidanceBlock(guidance)),
    task: sections(
      "Propose the work that would most help this project's users and maintainers next, each piece fit to become one issue.",
      "Learn first what the project is for, from its README, its entry points, its tests and its latest commits. Then look for where it falls short of that purpose: a job that users can only half finish, a promise in the documentation that the code does not keep, a risk that nothing guards, a structure that makes each change expensive.",
      rejectedIdeas.length > 0 &&
        section(
          "Out of scope",
          "The maintainers have turned these ideas down. Propose none of them, in any wording or in part.",
          ...rejectedIdeas.map((text) => untrusted("rejected-idea", text)),
        ),
      `A proposal must come from this code, so leave out what could be said of any project, and what a recorded decision rules out. A few good ones beat a full list.
- priority: HIGH when users are harmed or blocked today, MEDIUM for a clear gain, LOW for polish.
- scope: Small is one place in the code, Medium is several, and Large needs a design first.`,
      "You are done when you have searched for each proposal and found that it does not exist yet, and its motivation names the files that show the need.",
    ),
  }),
};
