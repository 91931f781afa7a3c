import * as z from "zod";
import { dataRule, readOnlyRule, writingRule } from "../blocks/conduct.js";
import type { Pass } from "../pass.js";
import { sections, untrusted } from "../text.js";

export const GlossaryReply = z.object({
  name: z.string().min(1).describe("What the project calls itself"),
  description: z.string().describe("One or two sentences on its domain"),
  terms: z
    .array(
      z.object({
        term: z.string().trim().min(1).describe("In the singular, as the repository spells it"),
        meaning: z.string().min(1).describe("What it is, in one or two sentences"),
        avoid: z.array(z.string()).describe("Other words that are used for the same thing, and should not be"),
      }),
    )
    .max(60),
});

export const glossaryPass: Pass<{ current?: string }, z.infer<typeof GlossaryReply>> = {
  name: "glossary",
  tier: "main",
  access: "read-only",
  reply: GlossaryReply,
  prompt: ({ current }) => ({
    system: sections(readOnlyRule, dataRule, writingRule),
    task: sections(
      "Draft this project's glossary: the words that a newcomer must use as its people do.",
      "Take them from the documentation, the names of types and tables, and what users see. A term belongs if it means something here that a programmer could not guess. Cache, handler and retry do not, unless this project gives them a meaning of its own. Where several words name one thing, choose one and list the others under avoid. Say what a thing is and how it differs from its neighbours, not how it is implemented.",
      current && "The project has a glossary already. Keep its wording wherever the code still agrees with it.",
      untrusted("glossary", current),
      "You are done when you have checked each meaning against a place where the term is used. A program drops a term that is nowhere in the repository. Put related terms together, the central ones first.",
    ),
  }),
};
