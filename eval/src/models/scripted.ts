import { rm } from "node:fs/promises";
import type { ReportedFinding } from "@planwerk/hygiene";
import { createRunner } from "@planwerk/runner";
import { cleanEnvironment } from "@planwerk/testkit";
import { reply, type Script, startScriptedApi } from "@planwerk/testkit/api";
import type { Case, Defect } from "../cases/load.js";
import type { Model } from "./model.js";
import { subjectsIn } from "./subjects.js";

/**
 * The project's own `claude` against a loopback API, in an environment without credentials. Every finder reports
 * the labelled defects and one invented finding, so anything short of a full score is the harness's or hygiene's fault.
 */
export function scriptedModel(concurrency?: number): Model {
  return {
    replies: "scripted",
    replayed: false,
    async use(one, _run, work) {
      const api = await startScriptedApi(scriptFor(one));
      const env = cleanEnvironment(api.env);
      try {
        return await work({ runner: createRunner({ env, concurrency }) });
      } finally {
        await api.close();
        for (const folder of [env.HOME, env.TMPDIR]) if (folder) await rm(folder, { recursive: true, force: true });
      }
    },
    spentUsd: () => 0,
  };
}

const COMMON = { action: "Correct it.", actionability: "needs-discussion", confidence: "likely" } as const;

const INVENTED: ReportedFinding = {
  ...COMMON,
  severity: "WARNING",
  title: "An invented finding",
  file: "invented.txt",
  line: 1,
  code_snippet: "this quotation appears nowhere in the checkout",
  problem: "The quote check must set this aside.",
};

function scriptFor({ defects }: Case): Script {
  return ({ schemaKeys, text }) => {
    if (schemaKeys.includes("groups")) return reply({ groups: [] });
    if (schemaKeys.includes("verdicts")) {
      return reply({
        verdicts: subjectsIn(text).map((_, index) => ({ index, verdict: "confirmed", reason: "Scripted." })),
      });
    }
    return reply({ findings: [...defects.flatMap(findingFor), INVENTED], summary: "A scripted reply." });
  };
}

function findingFor({ summary, severity, keywords, at }: Defect): ReportedFinding[] {
  const problem = `${summary} (${keywords[0]})`;
  return at
    .slice(0, 1)
    .map(({ file, line, text }) => ({ ...COMMON, severity, title: summary, file, line, code_snippet: text, problem }));
}
