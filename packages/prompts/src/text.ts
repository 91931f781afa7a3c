import { redact } from "@planwerk/core";

type Part = string | false | undefined;

/** Joins the parts that are there, with a blank line between them. */
export function sections(...parts: readonly Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** A headed section, or nothing when it has no content. */
export function section(heading: string, ...parts: readonly Part[]): string {
  const content = sections(...parts);
  return content && `## ${heading}\n\n${content}`;
}

export function bullets(items: readonly Part[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");
}

/**
 * The one way in for text that planwerk did not write. Secrets are redacted, and the text is wrapped in a tag that it
 * does not contain, so it cannot end its own block and needs no escaping. Blank text gives nothing.
 */
export function untrusted(label: string, text: string | undefined): string {
  if (!text?.trim()) return "";
  const safe = redact(text);
  const tag = freeTag(label, safe);
  return `<${tag}>\n${safe}\n</${tag}>`;
}

function freeTag(label: string, text: string): string {
  const taken = new Set<number>();
  for (const [, number] of text.matchAll(new RegExp(`<\\s*/\\s*${label}(?:-(\\d+))?`, "gi"))) {
    taken.add(Number(number ?? 0));
  }
  if (taken.size === 0) return label;
  let number = 1;
  while (taken.has(number)) number++;
  return `${label}-${number}`;
}
