import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repairChange, Verification } from "@planwerk/checks";
import { describe, expect, test, vi } from "vitest";
import { changed, ids, NODE_TEST, suite } from "./support.js";

const FIX = 'for file; do sed "s/BAD/good/" "$file" > "$HOME/next"; cat "$HOME/next" > "$file"; done\n';

function broken(fix = FIX) {
  const repository = changed({ "docs/old.md": "BAD old\n", "fix.sh": fix }, { "docs/a.md": "BAD new\n" });
  const fixers = [{ id: "fix", run: "sh fix.sh {files}", files: "docs/*.md", fixes: "lint" }];
  const commands = [{ id: "lint", run: "node lint.mjs" }];
  return {
    ...repository,
    fix: (more = {}) => repairChange({ ...repository.options, config: { commands, fixers }, ...more }),
    repair: (more = {}) => repairChange({ ...repository.options, ...more }),
    /** A repairer that writes the next of `edits` on each call. */
    writing: (...edits) =>
      vi.fn(async () => {
        repository.write(edits.shift());
        return { summary: "Edited." };
      }),
  };
}

describe("fixers", () => {
  test("a fixer mends the change's files, leaves the backlog alone, and no repairer is asked", async () => {
    const repository = broken();
    const repairer = repository.writing();
    const result = await repository.fix({ repairer });
    expect(result).toMatchObject({
      route: "ready",
      repair_stop: "verified",
      repair_attempts: [{ fixer: "fix", changed_files: ["docs/a.md"] }],
    });
    expect(repository.read("docs/old.md")).toBe("BAD old\n");
    expect(repairer).not.toHaveBeenCalled();
  });

  test.each([
    ["creates an undeclared file", `${FIX}echo stray > stray.txt`, "+stray"],
    ["creates a binary file", "head -c 9 /dev/zero > stray.bin", "GIT binary patch\nliteral 9"],
    ["migrates the whole repository", `set -- docs/*.md\n${FIX}`, "+good old"],
    ["deletes a declared file", "rm docs/a.md", "-BAD new"],
  ])("a fixer that %s is taken back, and its diff is kept", async (_, script, line) => {
    const repository = broken(script);
    const status = repository.git("status", "--porcelain");
    const result = await repository.fix();
    expect(result).toMatchObject({ route: "repairable", repair_attempts: [{ outcome: "rejected" }] });
    expect(readFileSync(result.repair_attempts[0].patch, "utf8")).toContain(line);
    expect(repository.git("status", "--porcelain")).toBe(status);
    expect(repository.read("docs/a.md")).toBe("BAD new\n");
  });

  test("taking a fixer back keeps the files that it only stopped ignoring", async () => {
    const repository = broken(": > .gitignore; touch stray.txt");
    repository.write({ ".gitignore": ".env\n", ".env": "mine" });
    expect((await repository.fix()).repair_attempts).toMatchObject([{ outcome: "rejected" }]);
    expect([repository.read(".gitignore"), repository.read(".env")]).toEqual([".env\n", "mine"]);
    expect(existsSync(join(repository.dir, "stray.txt"))).toBe(false);
  });

  test("no fixer runs for a failure that the base shares", async () => {
    const repository = broken();
    repository.write({ "docs/a.md": "better\n" });
    expect(await repository.fix()).toMatchObject({ route: "ready", repair_attempts: [], repair_stop: null });
  });
});

describe("the repairer", () => {
  test("it sees the related failure and not the backlog, and the base runs once", async () => {
    const repository = broken();
    const repairer = repository.writing({ "docs/a.md": "BAD newer\n" }, { "docs/a.md": "good\n" });
    const phases = [];
    const result = await repository.repair({
      repairer,
      onEvent: ({ type, phase }) => type === "command-ended" && phases.push(phase),
    });
    expect(result).toMatchObject({ route: "ready", repair_stop: "verified", blocker: null });
    expect(ids(repairer.mock.calls[0][0].failures)).toEqual(["docs/a.md > BAD new"]);
    expect(repairer.mock.calls[0][0].checks[0].excerpt).toBe("docs/a.md:1: BAD new");
    expect(JSON.stringify(repairer.mock.calls)).not.toContain("BAD old");
    expect(phases).toEqual(["candidate", "base", "candidate", "candidate"]);
  });

  test.each([
    ["no-diff", [{}]],
    ["repeated-failures", [{ "docs/a.md": "\nBAD new\n" }]],
    ["repeated-failures", [{ "docs/a.md": "BAD newer\n" }, { "docs/a.md": "BAD new\n" }]],
    ["attempts-exhausted", [{ "docs/a.md": "BAD newer\n" }, { "docs/a.md": "BAD newest\n" }]],
  ])("%s ends in a complete blocker claim", async (stop, edits) => {
    const repository = broken();
    const result = Verification.parse(
      await repository.repair({ repairer: repository.writing(...edits), source: "implement/verify" }),
    );
    expect(result).toMatchObject({ route: "blocked", repair_stop: stop });
    expect(result.blocker).toMatchObject({
      source: "implement/verify",
      route: "repairable",
      reason: result.reason,
      failed_commands: [{ args: ["lint.mjs"] }],
      related_failures: [{ file: "docs/a.md" }],
      unrelated_failures: [{ file: "docs/old.md" }],
      alternatives_checked: ["On the base, `node lint.mjs` exited with 1."],
    });
    expect(result.blocker.recovery_attempts).toHaveLength(edits.length);
    expect(result.blocker.evidence.filter((path) => !existsSync(path))).toEqual([]);
  });

  test("the obstacle that it names is the claim's outside fact", async () => {
    const repairer = async () => ({ summary: "Nothing done.", obstacle: "The registry is down." });
    expect((await broken().repair({ repairer })).blocker.external_fact).toBe("The registry is down.");
  });

  test.each([
    ["deletes the test", { "a.test.mjs": suite({}) }, {}],
    ["skips the test", { "a.test.mjs": suite({ adds: false }).replace('test("', 'test.skip("') }, {}],
    ["edits the script", { "package.json": '{"scripts":{"test":"true"}}' }, { config: [] }],
    ["leaves its scope", { "a.test.mjs": suite({ adds: true }), "other.txt": "" }, { scope: ["*.mjs"] }],
  ])("a repair that %s is rejected and taken back", async (_, edit, more) => {
    const base = { "a.test.mjs": suite({ adds: true }), "package.json": '{"scripts":{"test":"node --test"}}' };
    const repository = changed(base, { "a.test.mjs": suite({ adds: false }) });
    const diff = repository.git("diff");
    const repairer = async () => {
      repository.write(edit);
      return { summary: "All green." };
    };
    const result = await repairChange({ ...repository.options, ...NODE_TEST, repairer, ...more });
    expect(result).toMatchObject({ route: "blocked", repair_stop: "rejected" });
    expect(repository.git("diff")).toBe(diff);
    expect(existsSync(join(repository.dir, "other.txt"))).toBe(false);
  });

  test("it is not asked about a check that could not run, or about a flaky one", async () => {
    const repository = broken();
    const repairer = repository.writing();
    expect((await repository.repair({ repairer, command: ["no-such-program"] })).route).toBe("needs-judgment");
    const flaky = await repository.repair({
      repairer,
      command: ["sh", "-c", 'test -e "$HOME/seen" || { touch "$HOME/seen"; exit 1; }'],
    });
    expect(flaky).toMatchObject({ route: "ready", flaky_failures: [{ kind: "command" }] });
    expect(repairer).not.toHaveBeenCalled();
  });
});
