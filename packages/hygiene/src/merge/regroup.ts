import { messageOf } from "../error.js";
import type { PassRecord } from "../schema.js";
import { GROUPING_PASS } from "../verdict.js";
import type { PassFinding } from "./merge.js";

/** Says which findings report one defect, as lists of their places in the input. Findings that stand alone may be left out. */
export type GroupFindings = (
  findings: PassFinding[],
  options: { signal?: AbortSignal },
) => readonly (readonly number[])[] | Promise<readonly (readonly number[])[]>;

export interface GroupingOptions {
  /** A second opinion on findings that name no file, where the built-in rule has only the words to go by. */
  groupFindings?: GroupFindings;
  /** Show `groupFindings` every finding, not only those without a file. */
  groupAll?: boolean;
  signal?: AbortSignal;
}

/** Lets the caller's grouper join groups that the rule left apart. If it fails they stay apart, and the record says why. */
export async function regroup(
  groups: PassFinding[][],
  { groupFindings, groupAll, signal }: GroupingOptions,
): Promise<{ groups: PassFinding[][]; record?: PassRecord }> {
  const open = groups.filter((group) => groupAll || group.every((finding) => finding.file === ""));
  const passes = new Set(open.flat().map((finding) => finding.pass));
  if (!groupFindings || open.length < 2 || passes.size < 2) return { groups };

  try {
    const reply = await groupFindings(structuredClone(open.flatMap((group) => group.slice(0, 1))), { signal });
    const taken = new Set<PassFinding[]>();
    const take = (index: number) => {
      const group = open[index];
      return group && !taken.has(group) && taken.add(group) ? group : [];
    };
    const joined = reply.map((indexes) => indexes.flatMap(take)).filter((group) => group.length > 0);
    const record = { name: GROUPING_PASS, status: "done" } as const;
    return { groups: [...groups.filter((group) => !taken.has(group)), ...joined], record };
  } catch (error) {
    signal?.throwIfAborted();
    return { groups, record: { name: GROUPING_PASS, status: "failed", reason: messageOf(error) } };
  }
}
