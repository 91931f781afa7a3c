import { blockAfter, matching, NEARBY, type Parser, type Sighting } from "./parser.js";

export const goTest: Parser = {
  tool: "go-test",
  read(lines) {
    const sightings: Sighting[] = [];
    // A package is named only after its tests.
    let tests: { title: string; at: number }[] = [];
    let crash: string | undefined;
    const pattern = /^(?: *--- FAIL: (\S+) \(|(panic: .*|fatal error: .*)|(FAIL|ok {2})\t(\S+)(?: \[(.+)\])?)/;
    for (const [[, title, panic, outcome, module = "", problem], at] of matching(lines, pattern)) {
      if (title) tests.push({ title, at });
      crash ??= panic;
      if (!outcome) continue;
      if (outcome === "FAIL") {
        const parents = new Set(tests.map((test) => test.title.replace(/\/[^/]*$|^[^/]*$/, "")));
        for (const test of tests.filter((candidate) => !parents.has(candidate.title))) {
          const message = messageOf(lines, test.at, test.title) ?? crash ?? "";
          sightings.push({ kind: "test", name: `${module} > ${test.title}`, message, at: test.at });
        }
        if (problem || crash || tests.length === 0) {
          sightings.push({ kind: "suite", name: module, message: problem ?? crash ?? "The test binary failed.", at });
        }
      }
      tests = [];
      crash = undefined;
    }
    return sightings;
  },
};

/** A test's log follows its verdict, but with `-v` it follows the line that starts the test. */
function messageOf(lines: readonly string[], at: number, title: string): string | undefined {
  const from = Math.max(0, at - NEARBY);
  const start = lines.slice(from, at).lastIndexOf(`=== RUN   ${title}`);
  return blockAfter(lines, start < 0 ? at : from + start, /^\S|^ *--- /)[0]?.trim();
}
