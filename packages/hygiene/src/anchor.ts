import { compact, floorIndex, groupBy, minBy } from "./collections.js";
import { type Diff, type DiffFile, type DiffLine, filesOf } from "./diff.js";
import type { Draft } from "./schema.js";
import { suggestionFor } from "./suggestion.js";

/** Where a review comment goes, under the names of GitHub's API. */
export interface Anchor {
  path: string;
  side: "RIGHT" | "LEFT";
  /** The last line. */
  line: number;
  /** The first line. Absent for a single line, as GitHub requires. */
  start_line?: number;
}

export interface Anchored<T> {
  finding: T;
  anchor: Anchor;
  /** The anchor covers only a part of the finding's lines, because a comment cannot leave its hunk. */
  narrowed: boolean;
  /** Text that can replace the anchored lines with one click. */
  suggestion?: string;
}

/** One side of a file's hunks. */
interface Ranges {
  starts: number[];
  hunks: DiffLine[][];
}

/** Sorts findings into those that can carry a comment on the diff and those that belong in the summary. */
export function anchorFindings<T extends Draft>(
  findings: readonly T[],
  diff: Diff,
): { inline: Anchored<T>[]; outside: T[] } {
  const files = groupBy(filesOf(diff), (file) => file.path);
  const known = new Map<string, Ranges>();
  const inline: Anchored<T>[] = [];
  const outside: T[] = [];
  for (const finding of findings) {
    const entries = files.get(finding.file) ?? [];
    const left = finding.side === "base" || entries.at(-1)?.status === "deleted";
    const key = `${left}:${finding.file}`;
    const ranges = known.get(key) ?? rangesOf(entries, left ? "oldLine" : "newLine");
    known.set(key, ranges);
    const anchored = anchorIn(ranges, finding, left ? "LEFT" : "RIGHT");
    if (anchored) inline.push(anchored);
    else outside.push(finding);
  }
  return { inline, outside };
}

function rangesOf(files: DiffFile[], number: "oldLine" | "newLine"): Ranges {
  const hunks = files
    .flatMap((file) => file.hunks.map((hunk) => hunk.lines.filter((line) => line[number])))
    .filter((lines) => lines.length > 0);
  return { hunks, starts: hunks.map((lines) => lines[0]?.[number] ?? 0) };
}

function anchorIn<T extends Draft>(
  { starts, hunks }: Ranges,
  finding: T,
  side: Anchor["side"],
): Anchored<T> | undefined {
  const { line, line_end = line } = finding;
  if (!line || !line_end) return undefined;
  const first = floorIndex(starts, line);
  const overlaps = hunks.slice(first, floorIndex(starts, line_end) + 1).map((lines, index) => {
    const start = starts[first + index] ?? 0;
    return { lines, start, from: Math.max(line, start), to: Math.min(line_end, start + lines.length - 1) };
  });
  const widest = minBy(overlaps, ({ from, to }) => from - to);
  if (!widest || widest.from > widest.to) return undefined;

  const { lines, start, from, to } = widest;
  const narrowed = from > line || to < line_end;
  const suggest = () =>
    suggestionFor(finding, {
      lines: lines.slice(from - start, to - start + 1).map(({ text }) => text),
      above: lines[from - start - 1]?.text,
      below: lines[to - start + 1]?.text,
    });
  return compact({
    finding,
    anchor: compact({ path: finding.file, side, line: to, start_line: from < to ? from : undefined }),
    narrowed,
    suggestion: finding.suggested_fix && side === "RIGHT" && !narrowed ? suggest() : undefined,
  });
}
