import { truncateSync } from "node:fs";
import { join } from "node:path";
import { temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { expect, test } from "vitest";
import { reviewer, scenario, shop } from "./shop.js";

test.each([
  [["issue", "lint", "--depth", "draft"], 4],
  [["hygiene"], 64],
])("%j refuses a file of over %i MB", async (command, megabytes) => {
  const directory = temporaryDirectory();
  writeFiles(directory, { large: "" });
  truncateSync(join(directory, "large"), megabytes * 1_000_000 + 1);
  const { run } = await scenario(shop().dir, reviewer());
  const refusal = { code: 2, stderr: expect.stringContaining(`over the limit of ${megabytes} MB`) };
  expect(await run(...command, join(directory, "large"))).toMatchObject(refusal);
});
