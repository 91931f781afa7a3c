import { cleanEnvironment, createRepository, readExample, runExample } from "@planwerk/testkit";
import { bash, reply, sequence, startScriptedApi } from "@planwerk/testkit/api";
import { expect, test } from "vitest";

test("the README example prints what the README says", async () => {
  const { code, printed } = readExample(new URL("../README.md", import.meta.url));
  const api = await startScriptedApi(
    sequence(bash("head -3 LICENSE"), ({ toolResults }) => reply({ licence: toolResults[0].text })),
  );
  const { dir } = createRepository({ LICENSE: "Apache-2.0\n" });
  expect(await runExample(code, { cwd: dir, env: cleanEnvironment(api.env) })).toBe(printed);
  await api.close();
});
