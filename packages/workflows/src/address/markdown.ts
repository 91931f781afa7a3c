import { redact } from "@planwerk/core";
import { codeSpan } from "@planwerk/hygiene/report";
import { sections } from "@planwerk/prompts";
import { concernsPart } from "../stages/concerns.js";
import { lines, part, short } from "../stages/markdown.js";
import type { AddressResult, ThreadResult } from "./result.js";

export function addressMarkdown(result: AddressResult): string {
  const { outcome, threads, concerns } = result;
  const { taken, addressed } = counts(result);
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

export function countsMarker(result: AddressResult): string {
  const { taken, addressed } = counts(result);
  return `<!-- planwerk-address: threads=${taken} addressed=${addressed} -->`;
}

function counts({ threads }: AddressResult): { taken: number; addressed: number } {
  const having = (wanted: ThreadResult["status"]): number => threads.filter(({ status }) => status === wanted).length;
  return { taken: threads.length - having("untrusted"), addressed: having("addressed") };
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
