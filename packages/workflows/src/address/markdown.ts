import { redact } from "@planwerk/core";
import { codeSpan } from "@planwerk/hygiene/report";
import { sections } from "@planwerk/prompts";
import { concernsPart } from "../stages/concerns.js";
import { lines, part, short, shortened } from "../stages/markdown.js";
import type { AddressResult, Thread, ThreadResult } from "./result.js";

export function addressMarkdown(result: AddressResult): string {
  const { outcome, threads, concerns } = result;
  const { threads: taken, addressed } = countsOf(result);
  const next = nextStep(result);
  const summary = taken === 0 ? "No thread was taken." : `Threads addressed and pushed: ${addressed} of ${taken}.`;
  return redact(
    sections(
      "## Address Report",
      `${outcome === "done" && concerns.length > 0 ? "DONE_WITH_CONCERNS" : outcome.toUpperCase()} — ${summary}`,
      concernsPart(concerns),
      part("Threads", lines(threads.map(threadLine))),
      next && `Next: ${next}`,
    ),
  );
}

/** For a person who asks what a run would take. */
export function selectionText({ selected, untrusted }: { selected: Thread[]; untrusted: Thread[] }): string {
  const line = (thread: Thread): string => `${thread.id} ${threadLabel(thread)}`;
  const passed = untrusted.map((thread) => `Not taken, since its author has no write access: ${line(thread)}`);
  return [...selected.map(line), ...passed].join("\n") || "No thread awaits an answer.";
}

/** Where it is, who began it and how, on one line. */
export function threadLabel({ location, comments: [first] }: Thread): string {
  const opening = shortened(
    redact(first?.body ?? "")
      .replace(/\s+/g, " ")
      .trim(),
    80,
  );
  return `${redact(location)} ${first?.author}: ${opening}`;
}

export function countsOf({ threads }: AddressResult): { threads: number; addressed: number } {
  const having = (wanted: ThreadResult["status"]): number => threads.filter(({ status }) => status === wanted).length;
  return { threads: threads.length - having("untrusted"), addressed: having("addressed") };
}

function threadLine({ location, status, commit, summary, verification, resolved }: ThreadResult): string {
  const state = `**${status}**${commit ? ` in ${short(commit)}` : ""}${resolved ? " and resolved" : ""}`;
  return `${codeSpan(location)} ${state}: ${summary}${verification ? ` Local checks: ${verification}` : ""}`;
}

function nextStep({ outcome, threads, concerns }: AddressResult): string | undefined {
  if (outcome === "partial") return "Run the command again for the threads that are left.";
  if (threads.some(({ status }) => status !== "addressed")) return "Answer the threads that were not addressed.";
  return concerns.length > 0 ? "Settle the open concerns before you merge." : undefined;
}
