import { redact } from "@planwerk/core";
import { type Repository, treeAt } from "@planwerk/git";

/** One part of a document that records decisions. */
export interface DocumentChunk {
  path: string;
  /** Counted from 1. */
  part: number;
  /** Redacted before it was cut, since half a secret is not recognised. */
  text: string;
  /** The last commit that changed the document. */
  commit: string;
}

const CHUNK_BYTES = 16 * 1024;
const DECISIONS =
  /(?:^|\/)(?:adrs?|(?:[a-z]+[-_])?decisions?(?:[-_](?:records?|log))?)(?:\/.+|[-_]?\d.*)?\.(?:md|markdown|rst|adoc|txt)$/i;
const NOT_OURS = /(?:^|\/)(?:node_modules|vendor|third[-_]party|fixtures|testdata)\/|template[^/]*$/i;

/** The decision logs and architecture decision records at a checkout's HEAD, in parts of at most 16 KiB. */
export async function decisionDocuments(checkout: Repository): Promise<DocumentChunk[]> {
  const tree = treeAt(checkout, "HEAD");
  const chunks: DocumentChunk[] = [];
  for (const { path } of await tree.list()) {
    const text = DECISIONS.test(path) && !NOT_OURS.test(path) && (await tree.read(path));
    if (!text) continue;
    const commit = await checkout.run(["--literal-pathspecs", "log", "-1", "--format=%H", "HEAD", "--", path]);
    chunks.push(...chunksOf(redact(text)).map((text, at) => ({ path, part: at + 1, text, commit })));
  }
  return chunks;
}

/** Cuts from the front, so the earlier parts of a log stay the same while it grows. */
function chunksOf(text: string): string[] {
  const chunks: string[] = [];
  const room = new Uint8Array(CHUNK_BYTES);
  for (let rest = text; rest; ) {
    const fits = rest.slice(0, new TextEncoder().encodeInto(rest, room).read);
    const seams = ["\n#", "\n\n", "\n"].map((seam) => fits.lastIndexOf(seam) + 1);
    const end = fits.length === rest.length ? fits.length : (seams.find((at) => at > fits.length / 2) ?? fits.length);
    chunks.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return chunks.filter((chunk) => chunk.trim());
}
