import { redact } from "@planwerk/core";
import { treeContains } from "@planwerk/git";
import { type CleanOptions, type CleanResult, cleanFindings } from "@planwerk/hygiene";
import { claimCheckPass, groupingPass } from "@planwerk/prompts";
import { BOUNDS } from "./bounds.js";
import { type Code, sideReader } from "./change.js";
import { runPass, type Site } from "./run-pass.js";
import type { Services } from "./services.js";

/** Hygiene over a checkout: the quote check and merging, and with `services` the claim check and the grouping. */
export function judgeFindings(
  code: Code,
  options: Pick<CleanOptions, "passes" | "diff" | "willApply">,
  model?: { site: Site; services: Services },
): Promise<CleanResult> {
  const { repository, base, head, staged } = code;
  return cleanFindings({
    ...options,
    root: repository.root,
    readFile: sideReader(code),
    containsText: (text) => treeContains(repository, head, text),
    redact,
    signal: repository.options.signal,
    ...(model && {
      claimsPerCall: BOUNDS.claimsPerSession,
      async verifyClaims(claims) {
        const input = { claims, base: base === head ? undefined : base, staged };
        return (await runPass(claimCheckPass, input, model.site, model.services)).reply.verdicts;
      },
      async groupFindings(findings) {
        const site = { cwd: repository.root, tree: "none" };
        return (await runPass(groupingPass, { findings }, site, model.services)).reply.groups;
      },
    }),
  });
}
