import type { ChangedPath } from "@planwerk/git";
import type { Draft, Pass } from "@planwerk/hygiene";

const AGENT_SETTINGS = /(?:^|\/)\.claude\/|^\.mcp\.json$/i;
const REVIEW_RULES = /^\.planwerk\/(?:review_patterns\/|checklist\.md$|config\.yaml$)/i;

/**
 * A pass with a finding for each changed file that steers later reviews or agent sessions, if there is one. The program
 * writes these, because a model could be talked out of them.
 */
export function ruleChanges(changed: readonly ChangedPath[]): Pass[] {
  const findings = changed.flatMap(({ path, oldPath, status }): Draft[] => {
    const isSettings = AGENT_SETTINGS.test(path) || AGENT_SETTINGS.test(oldPath);
    if (!isSettings && !REVIEW_RULES.test(path) && !REVIEW_RULES.test(oldPath)) return [];
    const effect = isSettings
      ? "Claude Code loads it in this repository, where it can run commands, set variables and grant permissions."
      : "It decides what later reviews look for and what they leave out.";
    return [
      {
        severity: "WARNING",
        title: `${isSettings ? "Agent settings" : "Review rules"} changed: ${path}`,
        file: path,
        problem: `This file was ${status}. ${effect} This review did not use the changed version.`,
        action: "Have a maintainer read the change before it merges.",
        actionability: "needs-discussion",
        confidence: "verified",
        tool: "planwerk",
      },
    ];
  });
  return findings.length > 0 ? [{ name: "rule-changes", findings }] : [];
}
