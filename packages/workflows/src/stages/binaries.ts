import { type ChangedPath, treeAt } from "@planwerk/git";
import type { DiffFile, FileRecord } from "@planwerk/hygiene";
import type { Code } from "./change.js";

const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|html?|s?css|py[iw]?|rb|php|p[lm]|lua|go|rs|zig|java|kts?|scala|groovy|gradle|clj|cs|fs|vbs?|swift|dart|mm?|[ch](?:c|h|pp|xx)?|exs?|erl|hs|ml|r|jl|(?:ba|z|k)?sh|psm?1|bat|cmd|sql|tf|ya?ml|toml|json|proto|graphql|mk|cmake)$|(?:^|\/)(?:Dockerfile|Containerfile|Makefile|Jenkinsfile)$/i;
const NO_EXTENSION = /(?:^|\/)\.?[^./]+$/;
const MAX_MB = 1;
const READ_AT_ONCE = 100;

/**
 * One NUL byte makes git call a file binary, and compilers accept one in a comment. So a file that may be source is
 * looked at: `sources` are text after all, and source that cannot be shown is unreviewed, never merely excluded.
 */
export async function sortBinaries(
  { repository, base, head }: Code,
  binaries: readonly DiffFile[],
): Promise<{ sources: ChangedPath[]; leftOut: FileRecord[] }> {
  const sources: ChangedPath[] = [];
  const leftOut: FileRecord[] = [];
  if (binaries.length === 0) return { sources, leftOut };
  const [before, after] = [treeAt(repository, base), treeAt(repository, head)];
  const entries = (await Promise.all([before.list(), after.list()])).flat();
  const large = new Set(entries.filter(({ size }) => size > MAX_MB * 2 ** 20).map(({ path }) => path));

  async function sort({ path, oldPath, status }: DiffFile): Promise<void> {
    const mayBeSource = SOURCE.test(path) || NO_EXTENSION.test(path);
    const fits = !large.has(path) && !large.has(oldPath);
    const text = mayBeSource && fits ? await (status === "deleted" ? before : after).read(path) : undefined;
    if (text !== undefined && isText(text)) sources.push({ path, oldPath, status: "modified" });
    else if (SOURCE.test(path) && status !== "deleted") leftOut.push({ path, status: "unreviewed", reason: NOT_TEXT });
    else leftOut.push({ path, status: "excluded", reason: "binary" });
  }
  for (let start = 0; start < binaries.length; start += READ_AT_ONCE) {
    await Promise.all(binaries.slice(start, start + READ_AT_ONCE).map(sort));
  }
  return { sources, leftOut };
}

const NOT_TEXT = "it is named like source, but is UTF-16 or binary; save it as UTF-8 or ignore it";

/** UTF-16 is half NUL bytes, and compiled or compressed data decodes little better. */
function isText(text: string): boolean {
  const noise = text.length - text.replace(/[\0\uFFFD]/g, "").length;
  return text.startsWith("#!") || noise <= text.length / 5;
}
