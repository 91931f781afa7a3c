import type { Secret } from "./secret.js";

const PIECE = /-----(BEGIN|END) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----|[A-Za-z\d+/]{16}[A-Za-z\d+/]*={0,2}/g;
const SHORT_LINE = /(?<=^|[\s"'+]|\\n)(?:[A-Za-z\d+/=]{4}){1,4}(?=\r?\n|\\n|["'])/g;
/** Room between two pieces of one key for its headers, or for a log's or a diff's line prefix. */
const MAX_GAP = 200;

interface Piece extends Secret {
  marker: string | undefined;
}

/**
 * Key material that follows a BEGIN line or leads to an END line, so half a block is caught too. Only the encoded
 * runs are taken: code that stands between two such lines must stay visible to a reviewer.
 */
export function findPrivateKeys(text: string): Secret[] {
  if (!text.includes("PRIVATE KEY")) return [];
  const pieces = [...text.matchAll(PIECE)]
    .filter(([run, marker]) => marker || run.length >= 40 || /[\d+=]/.test(run))
    .map(({ index, 0: run, 1: marker }): Piece => ({ ...key(index, run), marker }));
  const found = new Set([...follow(pieces, "BEGIN"), ...follow(pieces.toReversed(), "END")]);

  const lastLines = pieces.flatMap((piece, position) => {
    const before = pieces[position - 1];
    if (piece.marker !== "END" || !before || !found.has(before) || piece.start - before.end > MAX_GAP) return [];
    return [...text.slice(before.end, piece.start).matchAll(SHORT_LINE)].map((line) =>
      key(before.end + line.index, line[0]),
    );
  });
  return [...found, ...lastLines];
}

function key(start: number, run: string): Secret {
  return { kind: "private-key-pem", start, end: start + run.length };
}

function* follow(pieces: readonly Piece[], opening: string): Generator<Piece> {
  let last: Piece | undefined;
  for (const piece of pieces) {
    const near = last && Math.max(piece.start - last.end, last.start - piece.end) <= MAX_GAP;
    if (piece.marker) last = piece.marker === opening ? piece : undefined;
    else last = near ? piece : undefined;
    if (last && !piece.marker) yield piece;
  }
}
