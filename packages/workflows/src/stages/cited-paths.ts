import { posix } from "node:path";
import type { TreeReader } from "@planwerk/git";

const CODE_SPAN = /`([^`\s]+)`/g;
const POSITION = /(?::\d+(?:[-:]\d+)?|#L\d+(?:-L\d+)?)$/;
/** A folder and a file with an extension. The first folder is no host name and no package scope. */
const FILE_PATH = /^(?:\.\/)?\.?[\p{L}\w-]+(?:\/[\p{L}\w.[\]()+@-]+)+\.[a-z]\w{0,9}$/iu;

/** The files that Markdown names in code spans. A bare `name.ext` could be a property, and does not count. */
export function citedPaths(markdown: string): string[] {
  const spans = [...markdown.matchAll(CODE_SPAN)].map(([, span = ""]) => span.replace(POSITION, ""));
  return [...new Set(spans.filter((span) => FILE_PATH.test(span)).map(plainPath))];
}

/** A path as git spells it, without the quoting, position or closing slash that a model may add. */
export function plainPath(path: string): string {
  return posix.normalize(path.trim().replace(/^`|`$/g, "").replace(POSITION, "")).replace(/\/$/, "");
}

/** Every file and folder of a tree. */
export async function existingPaths(files: TreeReader): Promise<Set<string>> {
  const paths = new Set(["."]);
  for (const entry of await files.list()) {
    for (let path = entry.path; !paths.has(path); path = posix.dirname(path)) paths.add(path);
  }
  return paths;
}
