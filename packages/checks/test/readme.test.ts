import { readExample, runExample } from "@planwerk/testkit";
import { expect, test } from "vitest";
import { changed, suite } from "./support.js";

test("the README example prints what the README says", async () => {
  const cart = (outcomes) => ({ "cart.test.mjs": suite({ ...outcomes, "ships abroad": false }) });
  const { dir } = changed(cart({ "adds tax": true, rounds: false }), cart({ "adds tax": false, rounds: true }));
  const { code, printed } = readExample(new URL("../README.md", import.meta.url));
  expect(await runExample(code, { cwd: dir })).toBe(printed);
});
