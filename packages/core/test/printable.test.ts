import { printable } from "@planwerk/core";
import { expect, test } from "vitest";

test("text keeps its lines, tabs and letters, and can neither command a terminal nor reorder a line", () => {
  expect(printable("a\tü\r\n\x1b[2J\x9b1m\x07b \u202egnp.\u2066sj\u2069 שלום")).toBe("a\tü\n[2J1mb gnp.sj שלום");
});
