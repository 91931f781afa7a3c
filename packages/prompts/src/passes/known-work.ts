import * as z from "zod";
import { dataRule } from "../blocks/conduct.js";
import type { Pass } from "../pass.js";
import { sections, untrusted } from "../text.js";

export interface KnownWorkInput {
  drafts: readonly { title: string; summary: string }[];
  /** The titles of issues and of rejected ideas. */
  known: readonly string[];
}

/** Recognises work that is already on record in other words. */
export const knownWorkPass: Pass<KnownWorkInput, { matches: { draft: number; known: number }[] }> = {
  name: "known-work",
  tier: "structure",
  access: "none",
  reply: z.object({ matches: z.array(z.object({ draft: z.int(), known: z.int() })).describe("Pairs of indexes") }),
  prompt: ({ drafts, known }) => ({
    system: dataRule,
    task: sections(
      "Find the drafts that a project already has on record, so that nothing is filed twice. A draft matches a known title when doing the one would settle the other. The wording and a line number may differ. A shared topic, or the same fault in another file, is no match.",
      untrusted(
        "drafts",
        drafts.map(({ title, summary }, index) => JSON.stringify({ index, title, summary })).join("\n"),
      ),
      untrusted("known", known.map((title, index) => JSON.stringify({ index, title })).join("\n")),
      "Reply with one pair for each draft that has a match. There may be none.",
    ),
  }),
};
