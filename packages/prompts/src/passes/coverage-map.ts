import * as z from "zod";
import { type ChangeView, changeBlock } from "../blocks/change.js";
import { dataRule, readOnlyRule, writingRule } from "../blocks/conduct.js";
import type { Pass } from "../pass.js";
import { sections } from "../text.js";

export const CoverageEntry = z.object({
  function: z.string(),
  file: z.string(),
  rating: z.enum(["★★★", "★★", "★", "GAP"]),
  test_file: z.string().optional(),
  test_func: z.string().optional().describe("The test's name, exactly as written in test_file"),
  uncovered_paths: z.array(z.string()).optional(),
  e2e_gap: z.string().optional(),
});
export type CoverageEntry = z.infer<typeof CoverageEntry>;

export const coverageMapPass: Pass<{ change: ChangeView }, { entries: CoverageEntry[] }> = {
  name: "coverage-map",
  tier: "finder",
  access: "read-only",
  reply: z.object({ entries: z.array(CoverageEntry) }),
  prompt: ({ change }) => ({
    system: sections(readOnlyRule, dataRule, writingRule),
    shared: changeBlock(change),
    task: `## Your task

Map each function that the change adds or alters, tests aside, to the test that exercises it best. Read that test before you rate it.
- ★★★: it asserts the results of the usual case, the boundaries and the errors.
- ★★: it asserts the result of the usual case.
- ★: the function runs in it, but nothing would notice a wrong result.
- GAP: no test reaches the function.

List the branches that no test takes in uncovered_paths. If the project has an end-to-end suite, use e2e_gap for behaviour that users see and that suite misses. A program checks that each test you name exists.

You are done when every such function has one entry. A change without functions has none.`,
  }),
};
