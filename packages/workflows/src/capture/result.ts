import * as z from "zod";
import { WikiWriteRecord } from "../stages/wiki-pages.js";

const CapturedPage = z.object({
  path: z.string(),
  text: z.string().describe("The page as it would be stored"),
  reason: z.string(),
  replaces: z.boolean().describe("Whether the wiki has a page at this path"),
});
export type CapturedPage = z.infer<typeof CapturedPage>;

export const Capture = z.object({
  status: z.enum(["done", "skipped", "failed"]),
  reason: z.string().optional(),
  pages: z.array(CapturedPage),
  written: WikiWriteRecord.optional().describe("Absent when the pages were only proposed"),
});
export type Capture = z.infer<typeof Capture>;
