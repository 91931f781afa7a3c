import { redact } from "@planwerk/core";
import { bullets, sections, untrusted } from "@planwerk/prompts";
import type { CiReading } from "../stages/ci.js";
import { checkLabel } from "../stages/ci-failures.js";

/** For a model to read, so the logs are fenced as they are in a prompt. */
export function ciMarkdown({ sha, state, checks, missing, failures }: CiReading): string {
  const text = sections(
    `CI is ${state} at ${sha}.`,
    bullets([
      ...checks.map((check) => `${checkLabel(check)}: ${check.state}`),
      ...missing.map((name) => `${name}: required, and has not reported`),
    ]),
    ...failures.map((failure) =>
      sections(
        `## ${checkLabel(failure)} (${failure.relation})`,
        failure.reason,
        failure.url ?? "",
        untrusted("log", failure.excerpt),
      ),
    ),
  );
  return redact(text);
}
