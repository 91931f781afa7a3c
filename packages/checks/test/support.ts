import { verifyChange } from "@planwerk/checks";
import { createRepository } from "@planwerk/testkit";

/** A check that reports every line holding BAD, as a linter does, and counts its runs in the home folder. */
const LINT = `import fs from "node:fs";
fs.appendFileSync(process.env.HOME + "/runs", process.cwd() + "\\n");
const files = process.argv.length > 2 ? process.argv.slice(2) : fs.readdirSync("docs").map((name) => "docs/" + name);
for (const file of files) fs.readFileSync(file, "utf8").split("\\n").forEach((text, index) => {
  const word = /BAD \\w+/.exec(text);
  if (word) { console.log(file + ":" + (index + 1) + ": " + word[0]); process.exitCode = 1; }
});
`;

/** A repository whose `main` holds `base`, on a branch with `change` uncommitted. */
export function changed(base, change = {}) {
  const repository = createRepository({ "lint.mjs": LINT, "docs/a.md": "fine\n", ...base });
  repository.git("switch", "--quiet", "--create", "work");
  repository.write(change);
  const options = { directory: repository.dir, env: repository.env, config: ["node lint.mjs"] };
  return { ...repository, options, verify: (more = {}) => verifyChange({ ...options, ...more }) };
}

export const ids = (failures) => failures.map(({ id }) => id);

/** A file for `node --test`, from the outcome of each test by its name. */
export function suite(outcomes) {
  const tests = Object.entries(outcomes).map(([name, passes]) => `test("${name}", () => assert.ok(${passes}));`);
  return ['import assert from "node:assert";', 'import test from "node:test";', ...tests, ""].join("\n");
}

export const NODE_TEST = { config: [{ id: "test", run: "node --test" }] };
