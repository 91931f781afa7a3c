import type { Draft } from "@planwerk/hygiene";
import * as z from "zod";
import { dataRule } from "../blocks/conduct.js";
import type { Pass } from "../pass.js";
import { sections, untrusted } from "../text.js";
import { numberedFindings } from "./claim-check.js";

/** Finds the duplicates that share too few words for hygiene's own rule. */
export const groupingPass: Pass<{ findings: readonly Draft[] }, { groups: number[][] }> = {
  name: "grouping",
  tier: "structure",
  access: "none",
  reply: z.object({ groups: z.array(z.array(z.int())).describe("Each group lists the indexes of one defect") }),
  prompt: ({ findings }) => ({
    system: dataRule,
    task: sections(
      "Several reviewers wrote these findings independently. Group those that describe the same defect, meaning that one fix would settle them all. A shared topic is not enough, and when in doubt keep them apart.",
      untrusted("findings", numberedFindings(findings)),
      "Reply with the groups of two or more, using each index at most once. There may be none.",
    ),
  }),
};
