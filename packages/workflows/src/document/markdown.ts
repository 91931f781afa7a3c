import { codeSpan, containLine } from "@planwerk/hygiene/report";
import { sections } from "@planwerk/prompts";
import { list } from "../issue/render.js";
import { atMost } from "../stages/markdown.js";
import type { Documentation } from "./result.js";

/** A backlog can be long, and the JSON has all of it. */
const MAX_LISTED = 20;

export function documentationMarkdown(result: Documentation): string {
  const { status, reason, receipt, verification, blocker } = result;
  const part = (heading: string, items: readonly string[] = []): string =>
    items.length > 0 ? `### ${heading}\n\n${list(atMost(MAX_LISTED, items))}` : "";
  const failures = (...lists: ("related" | "unknown" | "unrelated")[]): string[] =>
    lists
      .flatMap((name) => verification?.[`${name}_failures`] ?? [])
      .map(({ check, id }) => `${check}: ${codeSpan(id)}`);
  return sections(
    "## Documentation Report",
    `${status} — ${containLine(reason)}`,
    part(
      "Documents",
      receipt?.documents.map(({ path }) => codeSpan(path)),
    ),
    part("Failing", failures("related", "unknown")),
    part("Tried", blocker?.recovery_attempts),
    part(
      "Challenges",
      result.challenges?.map(({ outcome, reason }) => `${outcome}: ${containLine(reason)}`),
    ),
    part("Already failing on the base", failures("unrelated")),
    part("Not proven", receipt?.concerns),
    `Plan digest: ${codeSpan(result.plan_digest)}`,
    `STATUS: ${status}`,
    nextStep(result),
  );
}

function nextStep({ blocker, workspace, challenges = [] }: Documentation): string {
  const where = workspace && `on ${codeSpan(workspace.branch)} in ${codeSpan(workspace.path)}`;
  if (!blocker) return where ? `Next: read and commit the documents ${where}.` : "";
  const last = challenges.at(-1);
  const advice = last?.outcome === "upheld" ? ` ${containLine(last.next_step)}` : "";
  return `Next: put that right${where ? ` ${where}` : ""}, then run the command again.${advice}`;
}
