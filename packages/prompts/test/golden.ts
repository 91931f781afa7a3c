import { promptText } from "@planwerk/prompts";
import { expect } from "vitest";

/** Compares a prompt with `goldens/NAME.md`. `npx vitest run packages/prompts --update` rewrites them. */
export function expectGolden(name, prompt) {
  return expect(`${promptText(prompt)}\n`).toMatchFileSnapshot(`goldens/${name.replace(":", "-")}.md`);
}
