import { PlanwerkError } from "@planwerk/core";
import { type Part, readFirstPart, readLaterPart } from "./parts.js";

/**
 * The text that `splitIssueBody` was given. The body comes first, and its continuations follow in any order. What a
 * person has changed inside a part is kept. Throws `github.missing-part` or `github.mixed-parts`.
 */
export function mergeIssueBody(parts: readonly string[]): string {
  const [body, ...comments] = parts;
  if (body === undefined) throw missing("There is no body to merge.");
  const first = readFirstPart(body);
  if (!first && comments.length === 0) return body;
  if (!first) throw mixed("The body announces no continuation, yet one was given.");

  const later = new Map<number, Part>();
  for (const comment of comments) {
    const part = readLaterPart(comment);
    if (!part || !continues(first, part)) throw mixed("A continuation belongs to another version of the text.");
    if ((later.get(part.index) ?? part).text !== part.text) throw mixed(`There are two different parts ${part.index}.`);
    later.set(part.index, part);
  }

  let text = first.text;
  for (let index = 2; index <= first.total; index++) {
    const part = later.get(index);
    if (!part) throw missing(`Part ${index} of ${first.total} of the text is missing.`);
    text += part.text;
  }
  return text + first.footer;
}

export function continues(first: Part, later: Part): boolean {
  return (
    later.version === first.version && later.total === first.total && later.index > 1 && later.index <= first.total
  );
}

function missing(message: string): PlanwerkError {
  const hint = "Restore the continuation comment, or write the text again.";
  return new PlanwerkError("github.missing-part", message, { hint });
}

function mixed(message: string): PlanwerkError {
  const hint = "Pass only the comments that continue this body.";
  return new PlanwerkError("github.mixed-parts", message, { hint });
}
