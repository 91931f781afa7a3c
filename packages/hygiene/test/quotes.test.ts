import { checkQuotes, isSafeToApply, isUnverified } from "@planwerk/hygiene";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { change, clean, filler, finding } from "./helpers.js";

const body = `function total(cart) {
  const sum = cart.items.reduce(addPrice, 0);
  if (sum > limit) {
    return null;
  }
  return applyTaxes(sum, cart.region);
}
# Retry three times before
# the order is given up.
const password = "hunter2-hunter2";
`;
const guard = "  assertOwner(cart, currentUser);\n";
const base = { "src/cart.ts": filler(10) + guard + filler(30, 11), "src/old.ts": "export const untouchedValue = 1;\n" };
const head = {
  ...base,
  "src/cart.ts": filler(40) + body,
  "src/mail.ts": "sendMail(order.customer, receipt);\nlogger.info(sharedMessage);\n",
  "src/sms.ts": "logger.info(sharedMessage);\n",
};
const code = change(base, head);
const check = async (fields, options = code) => (await clean([finding(fields)], options)).findings[0];
const sum = "const sum = cart.items.reduce(addPrice, 0);";

describe.each([
  ["a small file", code],
  ["a large file", change(base, { ...head, "src/cart.ts": head["src/cart.ts"] + filler(3000, 100) })],
  ["the diff alone", { diff: code.diff }],
  ["a reader that ignores the side", { diff: code.diff, readFile: (path) => head[path] }],
  ["a file with CRLF", { ...code, readFile: (path, side) => code.readFile(path, side)?.replaceAll("\n", "\r\n") }],
])("with %s", (_, options) => {
  test.each([
    ["two lines off", { line: 40, code_snippet: sum }, 42],
    ["far off", { line: 2000, code_snippet: sum }, 42],
    ["without a line", { code_snippet: sum }, 42],
    ["in a fence", { code_snippet: `\`\`\`ts\n${sum}\n\`\`\`` }, 42],
    ["a part of a line", { code_snippet: "cart.items.reduce(addPrice" }, 42],
    ["wrapped differently", { code_snippet: "const sum = cart.items\n\t.reduce(addPrice, 0);" }, 42],
    ["with diff markers", { code_snippet: "+  if (sum > limit) {\n+    return null;" }, 43, 44],
    ["with line numbers", { code_snippet: "43 |  if (sum > limit) {\n44 |    return null;" }, 43, 44],
    ["with both", { code_snippet: "43 +  if (sum > limit) {\n44 +    return null;" }, 43, 44],
    ["with an elision", { code_snippet: "function total(cart) {\n  // ... checks\n  return applyTaxes(...);" }, 41, 46],
    ["with one line misremembered", { code_snippet: `${sum}\nif (sum >= maximum) {` }, 42],
    ["a comment as prose", { code_snippet: "Retry three times before the order is given up." }, 48, 49],
    ["short, but the only one", { code_snippet: "return null;" }, 44],
    ["redacted", { code_snippet: 'const password = "[REDACTED:password]";' }, 50],
  ])("a quote is grounded: %s", async (_, fields, line, end = undefined) => {
    const checked = await check(fields, options);
    expect(checked).toMatchObject({ snippet_check: "passed", confidence: "likely", line });
    expect(checked.line_end).toBe(end);
  });

  test("a deleted line is grounded on the base side", async () => {
    expect(await check({ line: 9, code_snippet: guard }, options)).toMatchObject({ side: "base", line: 11 });
  });

  test("a whole quote under the wrong name moves to the one file that holds it", async () => {
    expect(await check({ line: 7, code_snippet: "sendMail(order.customer, receipt);" }, options)).toMatchObject({
      file: "src/mail.ts",
      line: 1,
      reported_at: { file: "src/cart.ts", line: 7 },
    });
  });

  test.each([
    ["invented", "chargeTwice(cart.customer);", "not in the file"],
    [
      "invented beside another file's line",
      "chargeTwice(cart);\nsendMail(order.customer, receipt);",
      "not in the file",
    ],
    ["in two other files", "logger.info(sharedMessage);", "not in the file"],
    ["a brace", "}", "too short"],
    ["common and far from its line", "cart", "too short"],
    ["empty", " ", "quotes no code"],
  ])("a quote is not grounded: %s", async (_, code_snippet, reason) => {
    const checked = await check({ line: 5, code_snippet }, options);
    expect(checked).toMatchObject({ confidence: "uncertain", file: "src/cart.ts", line: 5 });
    expect(checked.snippet_check).toMatch(new RegExp(`^demoted: .*${reason}`));
    expect(isUnverified(checked)).toBe(true);
  });
});

test("of two copies, the one nearer to the line is meant, even if it was deleted", async () => {
  const twice = guard + filler(30) + guard;
  const kept = change({}, { "src/cart.ts": twice });
  expect(await check({ line: 25, code_snippet: guard }, kept)).toMatchObject({ line: 32 });
  const removed = change({ "src/cart.ts": twice }, { "src/cart.ts": guard + filler(30) });
  expect(await check({ line: 32, code_snippet: guard }, removed)).toMatchObject({ line: 32, side: "base" });
});

test("a saved report in the change grounds nothing", async () => {
  const code_snippet = "chargeTwice(cart.customer);";
  const saved = JSON.stringify([finding({ code_snippet })]);
  const withReport = change(base, { ...head, "findings.json": saved });
  for (const file of ["src/cart.ts", "package.json"]) {
    expect(await check({ file, code_snippet }, withReport)).toMatchObject({ file, confidence: "uncertain" });
  }
});

test("the gate counts what it examined, and leaves a linter's finding alone", async () => {
  const { gates, findings } = await clean(
    [
      finding({ code_snippet: sum }),
      finding({ title: "Unused", file: "src/old.ts", code_snippet: "export const untouchedValue = 1;" }),
      finding({ title: "No quote" }),
      finding({ title: "no-undef", tool: "eslint", line: 3 }),
    ],
    code,
  );
  expect(gates).toEqual({ snippet: { examined: 3, demoted: 1, recovered_outside_diff: 1 } });
  expect(findings.find(({ tool }) => tool)).toMatchObject({ confidence: "likely", line: 3 });
});

test.each([
  "./src/cart.ts",
  "src\\cart.ts",
  "/repo/src/cart.ts",
  "file:///repo/src/cart.ts",
  "b/src/cart.ts",
  "cart.ts",
])("%s names src/cart.ts", async (file) => {
  const checked = await check({ file, code_snippet: `${sum}\nmisremembered();` }, { ...code, root: "/repo" });
  expect(checked).toMatchObject({ file: "src/cart.ts", snippet_check: "passed" });
});

test.each([
  "../secret",
  "src/../../secret",
  "/etc/secret",
  "/repo-2/secret",
  "C:\\secret",
  "file:///secret",
  ".git/config",
])("%s is never read", async (file) => {
  const asked = [];
  const readFile = (path) => void asked.push(path);
  const checked = await check({ file, code_snippet: sum }, { readFile, root: "/repo" });
  expect(asked).toEqual([]);
  expect(checked.snippet_check).toBe("demoted: the file is outside the checkout");
});

test("the old text of a renamed file is read from its old path", async () => {
  const diff = "diff --git a/old.ts b/new.ts\nrename from old.ts\nrename to new.ts\n";
  const readFile = (path, side) => ({ "base:old.ts": guard, "head:new.ts": "" })[`${side}:${path}`];
  const [checked] = await checkQuotes([finding({ file: "old.ts", code_snippet: guard })], { diff, readFile });
  expect(checked).toMatchObject({ file: "new.ts", side: "base", line: 1 });
});

test("a secret is grounded, and shown to nobody", async () => {
  const seen = [];
  const verifyClaims = (claims) => {
    seen.push(claims);
    return [{ index: 0, verdict: "unverifiable", reason: "hunter2-hunter2 may be a dummy" }];
  };
  const redact = (text) => text.replaceAll("hunter2-hunter2", "[REDACTED:password]");
  const leak = { severity: "CRITICAL", title: "hunter2-hunter2 leaks", code_snippet: 'password = "hunter2-hunter2"' };
  const result = await clean([finding(leak)], { ...code, redact, verifyClaims });
  expect(result.findings[0]).toMatchObject({ snippet_check: "passed", line: 50, claim_check: "unverifiable" });
  expect(JSON.stringify([result, seen])).not.toContain("hunter2");
});

test("a reader that throws is reported, and the diff still grounds the quote", async () => {
  const readFile = () => Promise.reject(new Error("rate limited"));
  const { findings, warnings } = await clean([finding({ code_snippet: sum })], { diff: code.diff, readFile });
  expect(findings[0].snippet_check).toBe("passed");
  expect(warnings).toEqual(["src/cart.ts could not be read at head: rate limited"]);
});

test("a finding cannot bring its own good records", async () => {
  const checked = await check({ code_snippet: sum, snippet_check: "passed", claim_check: "confirmed" });
  expect(isSafeToApply(checked)).toBe(false);
});

test("a quote far from its line in a long file is found however it is cut, spaced or elided", () => {
  const lines = filler(3000).trimEnd().split("\n");
  const code = change({}, { "src/cart.ts": filler(3000), "other.ts": "export {};\n" });
  const cuts = [
    (line) => line.slice(2),
    (line) => line.replaceAll(" ", ""),
    (line) => line.replace("filler", "fil[REDACTED:key]er"),
    (line) => line.slice(-6),
  ];
  return fc.assert(
    fc.asyncProperty(fc.integer({ min: 1000, max: 2999 }), fc.nat(cuts.length - 1), async (index, cut) => {
      const { findings } = await clean([finding({ line: 1, code_snippet: cuts[cut](lines[index]) })], code);
      // The words before a gap may also match on an earlier line.
      const [{ snippet_check, line, line_end = line }] = findings;
      expect([snippet_check, line_end]).toEqual(["passed", index + 1]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test.each([
  ["a fence on one line", "```const filler20 = 20;```", 20],
  ["a fence of tildes", "~~~js\nconst filler20 = 20;\n~~~", 20],
  ["a code frame", "> 20 | const filler20 = 20;", 20],
  ["the word line", "Line 20: const filler20 = 20;", 20],
  ["a remark", "const filler20 = 20; // <-- never read", 20],
  ["escaped line breaks", "const filler20 = 20;\\n\\tconst filler21 = 21;", 20],
  ["a remark on invented code", "const ghost20 = 20; // const", 2],
  ["single letters between gaps", [..."constfillerconstfiller"].join("..."), 2],
])("a quote with %s", async (_, code_snippet, line) => {
  const { findings } = await clean([finding({ line: 2, code_snippet })], change({}, { "src/cart.ts": filler(30) }));
  expect(findings).toMatchObject([{ line, confidence: line === 20 ? "likely" : "uncertain" }]);
});
