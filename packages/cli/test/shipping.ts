// A hosted shop with a Meta Issue, and a scripted model that builds each Sub Issue by adding a module.
import { createRepository } from "@planwerk/testkit";
import { commit, reply, sequence, write } from "@planwerk/testkit/api";
import type { startGitHub } from "@planwerk/testkit/github";

type Server = Awaited<ReturnType<typeof startGitHub>>;
type Origin = ReturnType<Server["addRepository"]>;

export const DONE = { status: "DONE", summary: "It works.", concerns: [] };
export const QUICK = ["--interval", "50ms", "--ci-grace", "2s", "--no-local-patterns"];
export const BARE = ["--no-plan", "--no-simplify", "--no-review"];
export const FILES = { ".planwerk/config.yaml": "checks:\n  - git diff --check HEAD\n", "modules.txt": "core\n" };
export const moduleOf = (name: string, state = "sound") => ({
  [`src/${name}.js`]: `export const ${name} = "${state}";\n`,
});

const TOKEN = `ghp_${"aB3d".repeat(9)}`;
const redLog = (name: string) =>
  `not ok 1 - ${name} loads\n  error: "sent ${TOKEN}"\n${"ok 2 - another\n".repeat(3000)}##[error]Process completed with exit code 1.\n`;

/** CI that is red while the module `name` is broken. */
export const ciFor =
  (name: string, timing = {}): Origin["ci"] =>
  ({ read }) => [
    { name: "lint" },
    read(`src/${name}.js`)?.includes("broken")
      ? { name: "test", conclusion: "FAILURE", log: redLog(name), ...timing }
      : { name: "test", ...timing },
  ];

export const repairing = (name: string) =>
  sequence(
    write(moduleOf(name)),
    reply({ ...DONE, commit_message: `Mend ${name}`, causes: [{ check: "test", cause: "It was broken." }] }),
  );

export const resolving = (file: string, content: string) =>
  sequence(write({ [file]: content }), reply({ ...DONE, resolutions: [{ file, note: "Both lines are kept." }] }));

export const built = (name: string) => ({
  ...DONE,
  title: `Add ${name}`,
  work_packages: [{ name, done: true }],
  criteria: [
    { criterion: 1, status: "satisfied", note: "It is there.", evidence: { file: `src/${name}.js`, quote: name } },
  ],
  deviations: [],
  noticed: [],
});

export const building = (name: string, files = moduleOf(name)) =>
  sequence(commit(`Add ${name}`, files), reply(built(name)));

/** The Sub Issue that an implementing session was given. */
export const nameIn = ({ text }: { text: string }) => /^AC 1: The module (\w+) exists/m.exec(text)?.[1] ?? "";

export function hostMetaIssue(github: Server) {
  const origin = github.addRepository("acme/shop", createRepository(FILES));
  const meta = origin.addIssue({ title: "Build the checkout" });
  const add = (name: string, ...blockedBy: Origin["issues"]) =>
    origin.addIssue({
      title: name,
      body: `## Acceptance Criteria\n\n- [ ] The module ${name} exists.\n`,
      parent: meta,
      blockedBy,
    });
  return { origin, meta, add };
}

export const subjects = (origin: Origin, range: string) =>
  origin.bare.git("log", "--reverse", "--format=%s", range).trim().split("\n");
export const filesAt = (origin: Origin, ref: string) =>
  Object.fromEntries(origin.bare.files(ref).map((path) => [path, `${origin.bare.read(ref, path).trimEnd()}\n`]));
