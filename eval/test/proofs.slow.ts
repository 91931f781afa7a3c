import { homedir } from "node:os";
import { join } from "node:path";
import { cleanEnvironment, projectRoot, temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { execa, execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { applyChanges, filesOf } from "../src/cases/files.js";
import { builtInCaseFiles } from "./helpers.js";

// Toolchains live wherever the machine's PATH says. Nothing else of its environment is passed on.
const env = cleanEnvironment({
  PATH: process.env.PATH,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  RUSTUP_AUTO_INSTALL: "0",
  GOTOOLCHAIN: "local",
  GOPROXY: "off",
  CGO_ENABLED: "0",
});
// Go keeps its telemetry setting in a file.
writeFiles(env.HOME, { ".config/go/telemetry/mode": "off", "Library/Application Support/go/telemetry/mode": "off" });

const installed = (path) => join(projectRoot, "node_modules", path);
const ending = (files, suffix) => Object.keys(files).filter((path) => path.endsWith(suffix));

/** `build` is the compiler or default linter, which must see nothing wrong. `failure` tells a failed test from a broken one. */
const TOOLCHAINS = {
  typescript: {
    version: [[process.execPath, "--version"], 20],
    build: () => [
      process.execPath,
      installed("typescript/bin/tsc"),
      "--noEmit",
      "--skipLibCheck",
      "--typeRoots",
      installed("@types"),
    ],
    tests: (files) => ending(files, ".test.ts").map((path) => [process.execPath, installed("tsx/dist/cli.mjs"), path]),
    failure: /ERR_ASSERTION/,
  },
  python: {
    version: [["python3", "--version"], 3, 9],
    build: () => ["python3", "-m", "compileall", "-q", "."],
    tests: () => [["python3", "-m", "unittest"]],
    failure: /AssertionError/,
  },
  go: {
    version: [["go", "version"], 1, 22],
    build: () => ["go", "vet", "./..."],
    tests: () => [["go", "test", "./..."]],
    failure: /--- FAIL/,
  },
  rust: {
    version: [["cargo", "--version"], 1, 80],
    build: () => ["cargo", "test", "--offline", "--tests", "--no-run"],
    tests: () => [["cargo", "test", "--offline", "--tests"]],
    failure: /test result: FAILED/,
  },
  java: {
    version: [["javac", "-version"], 17],
    build: (files) => ["javac", "-Xlint:all", "-Werror", "-d", "out", ...ending(files, ".java")],
    tests: (files) =>
      ending(files, "Test.java").map((path) => [
        "java",
        "-ea",
        "-cp",
        "out",
        path.replace(/^src\/test\/java\/|\.java$/g, ""),
      ]),
    failure: /AssertionError/,
  },
};

const cases = await builtInCaseFiles();

for (const [language, toolchain] of Object.entries(TOOLCHAINS)) {
  const [command, ...minimum] = toolchain.version;
  if (!isAtHand(command, minimum)) {
    console.warn(
      `The ${language} cases were not proved: that needs ${command[0]} ${minimum.join(".")} or later on PATH.`,
    );
    continue;
  }
  describe.each(cases.filter((one) => one.language === language))("$name", (one) => {
    const { head } = filesOf(one);

    test("the change builds and passes its own tests", async () => {
      expect(await failures(toolchain, head)).toBe("");
    });

    test.each(one.defects)(
      "the proof fails on the change and passes once it is fixed: $summary",
      async ({ fix, proof }) => {
        expect(await failures(toolchain, applyChanges(head, proof))).toMatch(toolchain.failure);
        expect(await failures(toolchain, applyChanges(applyChanges(head, fix), proof))).toBe("");
      },
    );
  });
}

function isAtHand([program, ...args], [major, minor = 0]) {
  const { failed, all } = execaSync(program, args, { env, extendEnv: false, reject: false, all: true });
  const found = !failed && /(\d+)(?:\.(\d+))?/.exec(all);
  return found && (Number(found[1]) - major || Number(found[2] ?? 0) - minor) >= 0;
}

/** Builds the files, runs their tests, and returns the output of those that failed. */
async function failures({ build, tests }, files) {
  const cwd = temporaryDirectory();
  writeFiles(cwd, files);
  const run = async ([program, ...args]) => {
    const { failed, message } = await execa(program, args, { cwd, env, extendEnv: false, reject: false });
    return failed ? message : "";
  };
  expect(await run(build(files))).toBe("");
  expect(tests(files)).not.toEqual([]);
  return (await Promise.all(tests(files).map(run))).join("");
}
