import { attributesAt, type Repository, treeAt } from "@planwerk/git";
import picomatch from "picomatch";

const LOCK_FILE =
  /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|go\.(?:work\.)?sum|packages\.lock\.json|gradle\.lockfile|Package\.resolved|\.terraform\.lock\.hcl|(?:yarn|deno|Cargo|poetry|uv|pdm|Pipfile|Gemfile|composer|mix|pubspec|Podfile|flake|Chart)\.lock)$/;
// Only a top-level `vendor` is assumed: deeper down it is as often a shop's own code about vendors.
const VENDORED = /^vendor\/|(?:^|\/)node_modules\//;
const GENERATED = /\.min\.(?:js|css)$|\.(?:js|css)\.map$/;

export interface ExclusionRules {
  /** The commit whose `.gitattributes` decide. */
  ref: string;
  /** Globs, read as in `.gitignore`. */
  ignore?: readonly string[];
}

/** Says why a path is not worth a model's time, or nothing if it is. */
export async function exclusionsFor(
  repository: Repository,
  paths: readonly string[],
  { ref, ignore = [] }: ExclusionRules,
): Promise<(path: string) => string | undefined> {
  const names = ["linguist-generated", "linguist-vendored"];
  const attributes = (await marksAnyFile(repository, ref))
    ? await attributesAt(repository, ref, paths, names)
    : undefined;
  const isIgnored = globMatcher(ignore);
  return (path) => {
    const set = attributes?.get(path);
    if (isIgnored(path)) return "ignored";
    if (set?.get("linguist-vendored") ?? VENDORED.test(path)) return "vendored";
    if (set?.get("linguist-generated") === false) return undefined;
    if (LOCK_FILE.test(path)) return "lock file";
    return set?.get("linguist-generated") || GENERATED.test(path) ? "generated" : undefined;
  };
}

/** Asking git about each path of a large tree is slow, and most repositories mark none. */
async function marksAnyFile(repository: Repository, ref: string): Promise<boolean> {
  const tree = treeAt(repository, ref);
  const files = (await tree.list()).filter(({ path }) => path.endsWith(".gitattributes"));
  return (await Promise.all(files.map(({ path }) => tree.read(path)))).some((text) => text?.includes("linguist-"));
}

/** picomatch would read these as a regular expression does, and miss a folder such as `app/(shop)`. */
const NOT_SPECIAL = /\\.|[()|+@$"]/gs;
const literally = (match: string): string => (match.length > 1 ? match : `\\${match}`);

/**
 * Matches as `.gitignore` does: a glob without a slash applies at any depth, a folder covers what is in it, and a later
 * `!glob` takes paths back.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const rules = globs.map((typed) => {
    const negated = typed.startsWith("!");
    const glob = typed.slice(Number(negated)).trim().replace(/\/$/, "").replace(NOT_SPECIAL, literally);
    const rooted = glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
    return { negated, matches: picomatch([rooted, `${rooted}/**`].filter(Boolean), { dot: true, nonegate: true }) };
  });
  return (path) => rules.findLast(({ matches }) => matches(path))?.negated === false;
}
