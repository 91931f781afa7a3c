import { FlaggedPage } from "@planwerk/prompts";
import * as z from "zod";
import { Analysis } from "../stages/analysis.js";
import { WikiWriteRecord } from "../stages/wiki-pages.js";

const SyncEntry = FlaggedPage.extend({
  kind: z.enum(["pattern", "memory"]),
  prunable: z.boolean().describe("Whether the program's own checks let the page be deleted"),
  kept_because: z.string().optional(),
});
export type SyncEntry = z.infer<typeof SyncEntry>;

export const WikiSync = Analysis.extend({
  wiki: z.object({ repository: z.string(), commit: z.string().optional() }),
  pages: z.int().describe("How many pages were examined"),
  entries: z.array(SyncEntry),
  pruned: WikiWriteRecord.optional(),
  failures: z.array(z.string()).describe("Sessions and pushes that did not finish"),
});
export type WikiSync = z.infer<typeof WikiSync>;
