import { createRepository, readExample, runExample } from "@planwerk/testkit";
import { expect, test } from "vitest";

test("the README example prints what the README says", async () => {
  const repo = createRepository({ "cart.js": "one\n" });
  repo.write({ "cart.js": "two\n", "größe.js": "new\n" });
  const { code, printed } = readExample(new URL("../README.md", import.meta.url));
  expect(await runExample(code, { cwd: repo.dir })).toBe(printed);
});
