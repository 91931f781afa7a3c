import fc from "fast-check";
import { expect, test } from "vitest";
import { argumentsFor } from "../../../action/arguments.mjs";

const wordsOf = (args) => argumentsFor((name) => ({ command: "audit", args })[name] ?? "").slice(1);

test("the action's args give back any quoted words, however the lines between them end", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a é$\\`*'\n-=") });
  const property = fc.property(fc.array(word), fc.constantFrom(" ", "\r\n", "\t", "\n\n"), (words, gap) => {
    expect(wordsOf(words.map((one) => `"${one}"`).join(gap))).toEqual(words);
  });
  fc.assert(property, { seed: 4 });
});
