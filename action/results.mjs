import { randomUUID } from "node:crypto";

// GitHub drops a step's summary above 1 MiB, and fails a job whose outputs pass 1 MB together.
const SUMMARY_BYTES = 1_000_000;
const OUTPUT_BYTES = 65_536;

const MARKER =
  /^<!-- planwerk-(?:agent|audit): blocking=(\d+) critical=(\d+) warning=(\d+) info=(\d+) .*=([A-Z-]+) -->$/m;

const MEANINGS = {
  1: "It finished, and the answer is no.",
  2: "An input or the configuration is wrong. The step's log says which.",
  130: "It was cancelled.",
};

/**
 * @typedef {object} Result
 * @property {number} code
 * @property {string} output What the command printed.
 * @property {string} outputFile
 * @property {string} report The findings as Markdown. Empty if the command reports none, or failed before it could.
 */

/**
 * The text for `GITHUB_OUTPUT`. With no report there are no counts, because a zero would read as a clean review.
 * @param {Result} result
 */
export function renderOutputs({ code, output, outputFile, report }) {
  const [marker, blocking, critical, warning, info, verdict] = MARKER.exec(report) ?? [];
  const outputs = {
    "findings-count": marker && [blocking, critical, warning, info].reduce((sum, count) => sum + Number(count), 0),
    "blocking-count": blocking,
    "critical-count": critical,
    "warning-count": warning,
    "info-count": info,
    verdict,
    "exit-code": code,
    output: Buffer.byteLength(output) <= OUTPUT_BYTES ? output.trimEnd() : "",
    "output-file": outputFile,
  };
  // Nothing that was printed can guess the delimiter, and so set another output.
  const delimiter = randomUUID();
  return Object.entries(outputs)
    .map(([name, value]) => `${name}<<${delimiter}\n${value ?? ""}\n${delimiter}\n`)
    .join("");
}

/**
 * The job summary: how the command ended, and its report or else its output.
 * @param {Result} result
 */
export function renderSummary({ code, output, report }) {
  const ending = `**planwerk exited with ${code}.** ${MEANINGS[code] ?? "It could not finish. The step's log says why."}`;
  // Output that opens with a heading is Markdown. Any other is indented, so that it shows as it was printed.
  const body = report || (/^#+ /.test(output) ? output : output.trimEnd().replace(/^(?=.)/gm, "    "));
  const isCut = Buffer.byteLength(body) > SUMMARY_BYTES;
  const blocks = [
    code !== 0 && ending,
    isCut && "This is only the beginning. The step's log has all that was printed.",
    Buffer.from(body).subarray(0, SUMMARY_BYTES).toString(),
  ];
  return `${blocks.filter(Boolean).join("\n\n") || "planwerk finished and printed nothing."}\n`;
}
