import { digest } from "@planwerk/core/fs";

/**
 * The findings that a claim check or a grouping is asked about, in order. Replies refer to them by position, which
 * shifts when hygiene changes, so each is named here by its wording.
 */
export function subjectsIn(prompt: string): string[] {
  return prompt
    .split("\n")
    .filter((line) => line.startsWith('{"index":'))
    .map((line) => {
      const { title, problem } = JSON.parse(line);
      return digest(JSON.stringify([title, problem]));
    });
}
