import { compact } from "./collections.js";
import { HygieneError } from "./error.js";
import type { PassFinding } from "./merge/merge.js";
import { isObject, normalizeFindings, type ReadProblem } from "./read/finding.js";
import type { Draft, PassRecord } from "./schema.js";
import { plural } from "./text.js";

/** What one finder, model or linter reported. */
export interface Pass {
  name: string;
  /** Findings in planwerk's shape. They are read leniently. */
  findings: readonly unknown[];
  /** `done` by default. A failed pass makes the verdict `INCOMPLETE`. */
  status?: PassRecord["status"];
  reason?: string;
}

export interface PassProblem extends ReadProblem {
  pass: string;
}

export interface IntakeOptions {
  root?: string;
  /** Applied to every text before a verifier or grouper sees it, and to every text of the result. */
  redact?: (text: string) => string;
}

/** Fields that hold a name or a label. Redacting them would break the finding. */
const NOT_PROSE = new Set(["file", "severity", "confidence", "status"]);

/** Reads the passes' findings into one list of fresh copies. */
export function takeIn(passes: readonly Pass[], { root, redact }: IntakeOptions) {
  if (
    !Array.isArray(passes) ||
    !passes.every((pass) => typeof pass?.name === "string" && Array.isArray(pass.findings))
  ) {
    throw new HygieneError("hygiene.bad-passes", "Each pass needs a name and a list of findings.", {
      hint: 'Pass `passes: [{ name: "review", findings: [...] }]`. `readFindings` gets the list out of a reply\'s text.',
    });
  }
  const read = passes.map((pass: Pass) => ({ pass, ...normalizeFindings(pass.findings, { root }) }));
  return {
    findings: read.flatMap(({ pass, findings }) => {
      const titleOfId = new Map(findings.map(({ id, title }) => [id, title]));
      return findings.map((finding) => redactTexts(asReported(finding, pass.name, titleOfId), redact));
    }),
    passes: read.map(({ pass, findings }) => recordOf(pass, findings.length)),
    problems: read.flatMap(({ pass, problems }) =>
      problems.map((problem): PassProblem => ({ pass: pass.name, ...problem })),
    ),
  };
}

export function redactTexts<T>(value: T, redact?: (text: string) => string): T {
  if (!redact) return value;
  if (typeof value === "string") return redact(value) as T;
  if (Array.isArray(value)) return value.map((item) => redactTexts(item, redact)) as T;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    NOT_PROSE.has(key) ? item : redactTexts(item, redact),
  ]);
  return Object.fromEntries(entries) as T;
}

/** Records in a finding's favour are earned again in each run, so that no input can vouch for itself. A refutation stays. */
function asReported(finding: Draft, pass: string, titleOfId: Map<string | undefined, string>): PassFinding {
  const { id, snippet_check, claim_check, claim_note, suggestion, fingerprint, ...reported } = finding;
  return compact({
    ...reported,
    pass,
    claim_check: claim_check === "refuted" ? claim_check : undefined,
    related_to: finding.related_to?.map((name) => titleOfId.get(name) ?? name),
  });
}

function recordOf({ name, status = "done", reason, findings }: Pass, readable: number): PassRecord {
  const unreadable = findings.length - readable;
  if (unreadable === 0 || status !== "done") return compact({ name, status, reason });
  return {
    name,
    status: readable === 0 ? "failed" : "done",
    reason: `${unreadable} of ${plural(findings.length, "finding")} could not be read`,
  };
}
