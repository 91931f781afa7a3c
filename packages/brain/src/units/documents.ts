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
const MAX_MEGABYTES = 4;
const DECISIONS =
  /(?:^|\/)(?:adrs?|(?:[a-z]+[-_])?decisions?(?:[-_](?:records?|log))?)(?:\/.+|[-_]?\d.*)?\.(?:md|markdown|rst|adoc|txt)$/i;
const NOT_OURS = /(?:^|\/)(?:node_modules|vendor|third[-_]party|fixtures|testdata)\/|template[^/]*$/i;

/** The decision logs and architecture decision records at a checkout's HEAD, in parts of at most 16 KiB. */
export async function decisionDocuments(
  checkout: Repository,
  warn?: (message: string) => void,
): Promise<DocumentChunk[]> {
  const tree = treeAt(checkout, "HEAD");
  const paths = (await tree.list()).flatMap(({ path, size }) => {
    if (!DECISIONS.test(path) || NOT_OURS.test(path)) return [];
    if (size <= MAX_MEGABYTES * 1_000_000) return path;
    warn?.(`${path} is not read: it is larger than ${MAX_MEGABYTES} MB.`);
    return [];
  });
  const texts = await Promise.all(paths.map((path) => tree.read(path)));
  const commits = await lastCommits(checkout, paths);
  return paths.flatMap((path, at) =>
    chunksOf(redact(texts[at] ?? "")).map((text, before) => ({
      path,
      part: before + 1,
      text,
      commit: commits.get(path) ?? "",
    })),
  );
}

/** The commit that last changed each path, from one walk of the history. */
async function lastCommits(checkout: Repository, paths: readonly string[]): Promise<Map<string, string>> {
  const commits = new Map<string, string>();
  if (paths.length === 0) return commits;
  // With `-c`, a merge names the files that differ from all its parents. No path starts with the slash that marks an id.
  const flags = ["--format=/%H", "--name-only", "-z", "-c", "--root", "--no-renames", "--no-show-signature", "--stdin"];
  // By dates alone, a parent can come before a child that was committed in the same second or on a slow clock.
  flags.push("--date-order");
  const input = ["HEAD", "--", ...paths.filter((path) => !path.includes("\n"))].join("\n");
  let commit = "";
  for (const field of (await checkout.run(["--literal-pathspecs", "log", ...flags], { input })).split(/\0\n?/)) {
    if (field.startsWith("/")) commit = field.slice(1);
    else if (!commits.has(field)) commits.set(field, commit);
  }
  return commits;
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
