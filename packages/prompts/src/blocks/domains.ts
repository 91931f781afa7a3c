import { bullets, section, untrusted } from "../text.js";

/** An area in which a change can fail by leaving something out, which no diff would show. */
export interface Domain {
  name: string;
  /** What to ask of a change. */
  prompt: string;
}

export const DEFAULT_DOMAINS: readonly Domain[] = [
  { name: "Data and schema", prompt: "What happens to data that is already stored, going forward and on a rollback?" },
  { name: "Compatibility and contracts", prompt: "Which callers, formats or older versions rely on what changes?" },
  { name: "Failure and recovery", prompt: "What is left when it stops halfway, and is it safe to run again?" },
  { name: "Observability", prompt: "How does someone see that it works, or find out why it does not?" },
  { name: "Security and trust boundaries", prompt: "Whose input reaches it, and what may they then read or do?" },
  { name: "Performance and cost", prompt: "What grows with the input or the load, and what bounds it?" },
  { name: "Operability and configuration", prompt: "What must an existing installation set, and what if it does not?" },
];

export function domainList(domains: readonly Domain[] = DEFAULT_DOMAINS): string {
  return bullets(domains.map(({ name, prompt }) => (prompt ? `${name}: ${prompt}` : name)));
}

/** `landing` says where in the reply a domain's consequence must end up. */
export function domainSweepBlock(domains: readonly Domain[], landing: string): string {
  return section(
    "Domain sweep",
    `Hold the change against each of these domains. ${landing} The sweep finds what the request already needs; it never adds to the request.`,
    untrusted("domains", domainList(domains)),
  );
}
