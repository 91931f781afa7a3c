import { connectGitHub } from "@planwerk/github";
import { splitIssueBody } from "@planwerk/github/split";
import { cleanEnvironment } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import {
  acceptanceCriteria,
  issueView,
  lintIssue,
  parseIssue,
  readIssueContext,
  renderIssue,
} from "@planwerk/workflows/issue";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";

const opening = { category: "feature", scope: "Small", description: "Take a discount.", motivation: "Coupons." };
const draft = renderIssue(opening);
const elaborated = renderIssue({ ...opening, acceptance_criteria: ["It adds up."] });

test.each([
  ["the house format", "## Acceptance Criteria\n\n- [ ] One\n- [x] Two\n\n## Non-Goals\n\n- Three"],
  ["a BOM, CRLF and other case", "\uFEFF## acceptance criteria:\r\n* [X] One\r\n\r\n* [ ] Two\r\n"],
  ["a form's heading and numbers", "### ✅ Acceptance criteria\n1. One\n2. Two\n### Notes\n- Three"],
  ["a bold label", "**Acceptance Criteria**\n\nBoth hold:\n- One\n- Two\n\n**Out of scope:**\n\n- Three"],
  ["a plain label below a sentence", "Take a discount.\nAcceptance criteria:\n- One\n- Two\n\nOut of scope:\n- Three"],
  ["groups", "## Acceptance Criteria\n### API\n- Reading\n  - [ ] One\n### CLI\n- [ ] Two\n# Other\n- Three"],
  ["a heading in code", "```\n## Acceptance Criteria\n- Three\n```\n\nAcceptance Criteria\n---\n- [ ] One\n- [ ] Two"],
  ["a template's empty box and comment", "## Acceptance Criteria\n<!--\n- Three\n-->\n- [ ] One\n- [ ]\n- [ ] Two"],
])("reads criteria from %s", (_, body) => {
  expect(acceptanceCriteria(body)).toEqual(["One", "Two"]);
});

test("whatever a model writes, the rendered issue has the house format and the same criteria", () => {
  const pieces = [
    "## Acceptance Criteria",
    "- [ ] x",
    "```",
    "~~~",
    "<!--",
    "---",
    "===",
    "\n",
    "\n\n",
    "> ",
    "    ",
    "a",
  ];
  const prose = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => `a ${parts.join("")}`);
  fc.assert(
    fc.property(prose, prose, fc.array(prose, { minLength: 1, maxLength: 4 }), (description, motivation, items) => {
      const lists = { acceptance_criteria: items, affected_areas: items, references: items, unresolved_gaps: items };
      const body = renderIssue({ ...opening, description, motivation, ...lists, review_score: 7 });
      expect(lintIssue({ body }, "elaborated")).toEqual([]);
      expect(parseIssue(body).criteria).toHaveLength(items.length);
    }),
    { seed: 8, numRuns: 200 },
  );
});

test.each([
  [{ body: `${draft}\n\n---\n\n_Drafted by planwerk 1.0.0_` }, undefined, []],
  [{ title: "[CRITICAL] Fix it", body: draft }, "draft", ["severity"]],
  [{ body: draft.replace("Small", "Huge") }, "draft", ["Open with"]],
  [{ body: draft.replace("Coupons.", "See `src/cart.js:3`.") }, "draft", ["`src/cart.js`"]],
  [{ body: draft.replace("Coupons.", "") }, "draft", ["is empty"]],
  [{ body: `${draft}\n\n## Description\n\nAgain.\n\n## Notes\n\nMore.` }, "draft", ["`## Notes`", "once"]],
  [{ body: elaborated.replace("[ ] ", "") }, undefined, ["AC 1"]],
  [{ body: draft }, "elaborated", ["Affected Areas", "Acceptance Criteria", "Non-Goals", "References", "at least one"]],
])("lints an issue at its depth (%#)", (issue, depth, problems) => {
  expect(lintIssue(issue, depth)).toEqual(problems.map((words) => expect.stringContaining(words)));
});

async function family(options = {}) {
  const server = await startGitHub(options);
  onTestFinished(() => server.close());
  const origin = server.addRepository("acme/shop");
  const parent = origin.addIssue({ title: "Coupons", body: "All of it." });
  const issue = origin.addIssue({ title: "Discounts", body: "A part.", parent });
  const github = await connectGitHub({ env: cleanEnvironment(server.env) });
  const warnings = [];
  const surroundings = { onEvent: ({ message }) => warnings.push(message) };
  const reference = { host: server.host, owner: "acme", repo: "shop", number: 2 };
  const view = async () => issueView(await readIssueContext(github, reference, surroundings), surroundings);
  return { server, origin, parent, issue, warnings, view };
}

test("a neighbour is shown whole or by title: the blocker keeps its room, and a torn body gets none", async () => {
  const { origin, parent, issue, warnings, view } = await family();
  const long = Array.from({ length: 5 }, () => origin.addIssue({ title: "Long", body: "x".repeat(65_000), parent }));
  issue.addBlockedBy(long[4]);
  origin.addIssue({ title: "Torn", body: splitIssueBody("A paragraph.\n\n".repeat(6000))[0], parent });

  const { neighbours } = await view();

  expect(neighbours.filter(({ body }) => body === undefined).map(({ reference }) => reference)).toEqual(["#6", "#8"]);
  expect(warnings).toEqual([expect.stringContaining("acme/shop#8"), expect.stringContaining("title only: #6.")]);
});

test("an issue whose relations cannot be read is read alone, with a warning", async () => {
  const { server, warnings, view } = await family();
  server.fail("partial", { field: "parent", times: Infinity });
  expect(await view()).toMatchObject({ body: "A part.", neighbours: [] });
  expect(warnings).toEqual([expect.stringContaining("is read alone")]);
});
