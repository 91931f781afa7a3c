import { Confidence } from "@planwerk/hygiene";
import * as z from "zod";
import { dataRule, readOnlyRule, writingRule } from "../blocks/conduct.js";
import { pagesBlock, type WikiView } from "../blocks/wiki-pages.js";
import type { Pass } from "../pass.js";
import { sections, untrusted } from "../text.js";

export const FlaggedPage = z.object({
  path: z.string().describe("Exactly as given"),
  classification: z.enum(["stale", "redundant"]),
  reason: z.string().min(1),
  missing: z
    .array(z.string())
    .optional()
    .describe("With stale: each path or identifier that is gone, copied from the page"),
  superseded_by: z.string().optional().describe("With redundant: the path of the page that stays"),
  confidence: Confidence,
});
export type FlaggedPage = z.infer<typeof FlaggedPage>;

export interface WikiSyncInput {
  /** The whole wiki. */
  pages: WikiView;
  /** The pages that this session rules on. */
  share: readonly { path: string; text: string }[];
}

export const wikiSyncPass: Pass<WikiSyncInput, { entries: FlaggedPage[] }> = {
  name: "sync",
  tier: "main",
  access: "read-only",
  reply: z.object({ entries: z.array(FlaggedPage) }),
  prompt: ({ pages, share }) => ({
    system: sections(readOnlyRule, dataRule, writingRule),
    shared: sections("Find the wiki pages that would mislead a later session or waste its time.", pagesBlock(pages)),
    task: sections(
      "Rule on these pages. One that you flag may be deleted whole.",
      ...share.map(({ path, text }) => untrusted("page", `Path: ${path}\n\n${text}`)),
      `- stale: what the page is about is gone from the checkout. Search for it, under other names too. List the paths and identifiers that are gone, without spaces and as the page spells them; a program checks each one. A page stays if its subject only moved, if the names are examples, or if it records why something was removed or rejected.
- redundant: another page says all that this one says, or overrules it. Read that page, and flag only the weaker of the two.`,
      "You are done when each page above is flagged or found sound. List only the flagged ones. Age and style are no reasons.",
    ),
  }),
};
