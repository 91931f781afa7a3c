import { capturePass } from "@planwerk/prompts";
import { test } from "vitest";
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
