import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanEnvironment, cliPath, runCli, temporaryDirectory } from "@planwerk/testkit";
import { expect, test } from "vitest";

const env = cleanEnvironment({ CLI: cliPath });

test.each([
  ["planwerk revi", "review review-prepared"],
  ["planwerk review --fail", "--fail-on"],
  ["planwerk cache i", "inspect"],
  ["planwerk issue link 3 --bl", "--blocked-by"],
  ["planwerk review --fail-on cr", "critical"],
  ["planwerk review --base --", ""],
])("bash completes %j", (line, offered) => {
  const script = `planwerk() { node "$CLI" "$@"; }; eval "$(planwerk completion bash)"
    COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _planwerk; echo "\${COMPREPLY[*]}"`;
  expect(execFileSync("bash", ["-c", script], { env, encoding: "utf8" }).trim()).toBe(offered);
});

test("each command gets a manual page", async () => {
  const cwd = temporaryDirectory();
  await runCli(["gen-man-pages", "man"], { cwd, env });
  expect(readFileSync(join(cwd, "man/planwerk-issue-link.1"), "utf8")).toMatch(
    /^\.TH PLANWERK-ISSUE-LINK 1.*--blocked-by/s,
  );
});

test("draft points to its skill", async () => {
  const result = await runCli(["draft", "acme/shop", "--local"], { cwd: temporaryDirectory(), env });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("/planwerk:draft") });
});
