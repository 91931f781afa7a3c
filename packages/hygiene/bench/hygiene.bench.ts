// Times cleanFindings on generated changes. Each shape runs at 1,000 findings over 20,000 diff lines, and at ten times that.
import { cleanFindings } from "@planwerk/hygiene";
import { renderMarkdown } from "@planwerk/hygiene/report";
import { readWordings } from "./wordings.js";

const RUNS = 7;
const PASSES = 4;
const wordings = readWordings().flat();

const shapes = {
  "files of 200 lines": { fileLines: 200, placed: true },
  "one file": { fileLines: Number.POSITIVE_INFINITY, placed: true },
  "no places": { fileLines: 200, placed: false },
};

const rows: Record<string, object> = {};
for (const [name, shape] of Object.entries(shapes)) {
  const [small, large] = [generate(1, shape), generate(10, shape)];
  const first = await bestTime(() => cleanFindings(small), 1);
  const [once, tenfold] = [await bestTime(() => cleanFindings(small)), await bestTime(() => cleanFindings(large), 3)];
  const result = await cleanFindings(small);
  const markdown = await bestTime(() => renderMarkdown(result));
  const ratio = Number((tenfold / once).toFixed(1));
  rows[name] = { "first call": first, "1x": once, "10x": tenfold, ratio, markdown, findings: result.findings.length };
}
console.table(rows);
console.log(
  "Milliseconds, the best of several runs except for the first call. Target: 1x under 200 ms, and a ratio of at most 15.",
);

async function bestTime(work: () => unknown, runs = RUNS): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return Math.round(Math.min(...times));
}

/** Findings come in pairs on one line. Of ten, one has an invented quote, one a far-off line and one the wrong file. */
function generate(scale: number, { fileLines, placed }: { fileLines: number; placed: boolean }) {
  const total = 20_000 * scale;
  const perFile = Math.min(fileLines, total);
  const code = (index: number) => `  const order${index} = await loadOrder(customer${index % 97}, ${index});`;
  const pathOf = (index: number) => `src/module${Math.floor(index / perFile)}.ts`;
  const files = new Map<string, string>();
  let diff = "";
  for (let start = 0; start < total; start += perFile) {
    const path = pathOf(start);
    const lines = Array.from({ length: perFile }, (_, offset) => code(start + offset));
    files.set(path, `${lines.join("\n")}\n`);
    diff += `diff --git a/${path} b/${path}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${perFile} @@\n+${lines.join("\n+")}\n`;
  }
  const findings = Array.from({ length: 1000 * scale }, (_, number) => {
    const index = (number >> 1) * 40;
    const { title, problem } = wordings[number % wordings.length] ?? {};
    const place = {
      file: pathOf(number % 10 === 3 ? (index + perFile) % total : index),
      line: (index % perFile) + (number % 10 === 5 ? 100 : 2),
      code_snippet: number % 10 === 7 ? code(index).replace("await", "new") : code(index),
      suggested_fix: code(index).replace("const", "let").trim(),
    };
    const text = { title, problem: `${problem} See \`order${index}\`.`, action: "Fix it." };
    return { severity: "WARNING", actionability: "auto-fix", confidence: "likely", ...text, ...(placed && place) };
  });
  const passes = Array.from({ length: PASSES }, (_, pass) => ({
    name: `pass-${pass}`,
    findings: findings.filter((_, number) => number % PASSES === pass),
  }));
  return { passes, diff, readFile: (path: string) => files.get(path) };
}
