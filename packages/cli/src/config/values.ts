import * as z from "zod";

/** A group of optional keys. A missing group reads as an empty one. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => value ?? {}, z.strictObject(shape, "expected keys, indented below it").partial());
}

/** One of some words, in any letter case. */
export function word<const Word extends string>(words: readonly Word[]) {
  const canonical = (value: unknown): unknown =>
    words.find((candidate) => candidate.toLowerCase() === String(value).trim().toLowerCase()) ?? value;
  return z.preprocess(canonical, z.enum(words, `expected one of ${words.join(", ").toLowerCase()}`));
}

export const severity = word(["BLOCKING", "CRITICAL", "WARNING", "INFO"]);

export const count = z.preprocess(
  (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
  z.int("expected a whole number").nonnegative("expected 0 or more"),
);

export const toggle = z.preprocess(String, z.stringbool("expected true or false"));

/** A list of strings. One string alone is a list of one, and an entry that was emptied or commented out is none. */
export const list = z.preprocess(
  (value) => (value === undefined ? value : [value].flat().filter((entry) => entry !== undefined)),
  z.array(z.string().min(1)),
);
