import {
  auditPass,
  capturePass,
  gapPass,
  glossaryPass,
  knownWorkPass,
  preparedPass,
  proposePass,
  wikiSyncPass,
} from "@planwerk/prompts";
import { expect, test } from "vitest";
import { expectGolden } from "./golden.js";

const pages = {
  index: "- memory/queues.md: Queues | Jobs go through one queue.",
  memoryFolder: "/m",
  patternFolder: "/p",
};
const finding = {
  title: "Totals use floats",
  file: "src/cart.js",
  line: 3,
  code_snippet: "sum += 0.1;",
  problem: "It drifts.",
};

test("the capture prompt matches its golden", async () => {
  const rejection = {
    finding: { ...finding, title: "No retry", dismissed: "maintainer resolved its thread." },
    origin: "acme/shop#4",
    replies: ["The queue retries."],
  };
  const input = { pages, catalog: ["Swallowed errors"], findings: [finding], rejections: [rejection] };
  await expectGolden("capture", capturePass.prompt({ ...input, plan: "Use cents.", report: "STATUS: DONE" }));
});

const guidance = { patterns: "### Money in floats (CRITICAL)\nAmounts are cents." };
const feature = '{ "feature_id": "CC-0001" }';
const items = [{ pointer: "stories[0].criteria[0]", text: "A coupon is subtracted." }];

test.each([
  ["audit", auditPass.prompt({ files: [{ path: "src/cart.js", start: 7, lines: ["a();", "</files>"] }], guidance })],
  ["propose", proposePass.prompt({ guidance, rejectedIdeas: ["# No vouchers\n\nWe hold no balances."] })],
  ["glossary", glossaryPass.prompt({ current: "**Basket**: What a buyer has picked." })],
  [
    "known-work",
    knownWorkPass.prompt({ drafts: [{ title: "Add coupons", summary: "Take one." }], known: ["Vouchers"] }),
  ],
  ["gap-analysis", gapPass("a", items).prompt({ feature, guidance })],
  [
    "review-prepared",
    preparedPass("a").prompt({ feature, faults: ["tasks[1].id: Two tasks have the id T"], rewrite: true }),
  ],
  ["sync", wikiSyncPass.prompt({ pages, share: [{ path: "memory/queues.md", text: "# Queues" }] })],
])("the %s prompt matches its golden", (name, prompt) => expectGolden(name, prompt));

test("a gap must name one of the feature's promises", () => {
  const gap = { title: "t", description: "d", evidence: "e", confidence: "likely", issue_title: "i" };
  const fits = (source) => gapPass("a", items).reply.safeParse({ summary: "", gaps: [{ ...gap, source }] }).success;
  expect([fits("stories[0].criteria[0]"), fits("stories[0].criteria[1]")]).toEqual([true, false]);
});
