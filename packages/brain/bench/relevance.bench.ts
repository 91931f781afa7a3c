// Usage: npm run bench:relevance -- DIR, where DIR holds items.jsonl and queries.jsonl.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { importItems } from "@planwerk/brain";
import { searchMirror } from "@planwerk/brain/search";
import { record } from "../../cli/bench/measures.js";
import { dataFolder, type LabelledQuery, plainWords, readItems, readQueries } from "./data.js";

const folder = dataFolder();
const mirror = mkdtempSync(join(tmpdir(), "planwerk-relevance-"));
try {
  const items = readItems(folder);
  const queries = readQueries(folder).filter(({ relevant }) => relevant.length > 0);
  await importItems(mirror, items);
  let recall = 0;
  let reciprocalRanks = 0;
  for (const query of queries) {
    const relevant = (await topTen(query)).map((number) => query.relevant.includes(number));
    recall += relevant.filter(Boolean).length / Math.min(10, query.relevant.length);
    reciprocalRanks += relevant.includes(true) ? 1 / (relevant.indexOf(true) + 1) : 0;
  }
  const mean = (sum: number): number => Number((sum / queries.length).toFixed(4));
  console.log(
    `${queries.length} queries over ${items.length} items. Targets: Recall@10 0.63, MRR@10 0.45 (FTS5 on the Titanium data: 0.517 and 0.400).`,
  );
  console.log(`{"recall_at_10": ${mean(recall)}, "mrr_at_10": ${mean(reciprocalRanks)}}`);
  record({ measure: "recall", figure: mean(recall).toFixed(3), met: recall / queries.length >= 0.63 });
} finally {
  rmSync(mirror, { recursive: true });
}

async function topTen({ query, exclude }: LabelledQuery): Promise<number[]> {
  const { hits } = await searchMirror(mirror, plainWords(query), { limit: 11 }).catch((error) => {
    // A title without a word finds nothing, and counts as a miss.
    if (error.code === "brain.empty-query") return { hits: [] };
    throw error;
  });
  return hits.flatMap(({ number }) => (number === null || number === exclude ? [] : [number])).slice(0, 10);
}
