import { join } from "node:path";
import { cleanEnvironment, projectRoot, readExample } from "@planwerk/testkit";
import { execa } from "execa";
import { expect, test } from "vitest";

test("the README example prints what the README says", async () => {
  const { code, printed } = readExample(new URL("../README.md", import.meta.url));
  // The test kit is never built, so its example needs a TypeScript loader.
  const { stdout } = await execa(process.execPath, ["--import", "tsx", "--input-type=module"], {
    cwd: join(projectRoot, "packages/testkit"),
    env: cleanEnvironment(),
    extendEnv: false,
    input: code,
  });
  expect(stdout).toBe(printed);
});
