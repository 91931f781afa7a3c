import { posix } from "node:path";
import { treeContains } from "@planwerk/git";
import { existingPaths, plainPath } from "../stages/cited-paths.js";
import { globMatcher } from "../stages/exclusions.js";
import type { Project } from "../stages/project.js";

/** Says why a name cannot be called gone, or nothing if it is gone. Every doubt counts for the page. */
export type ReferenceCheck = (name: string) => Promise<string | undefined>;

/** A name is tried as a path and as text alike, so it does not matter which the model took it for. */
export async function referenceCheck({ repository, tree, files }: Project): Promise<ReferenceCheck> {
  const paths = [...(await existingPaths(files))].map((path) => `/${path.toLowerCase()}`);
  const submodules = (await files.list()).filter(({ kind }) => kind === "submodule");
  const extensions = new Set(paths.map((path) => posix.extname(path)));
  const isInCode = (text: string): Promise<boolean> => treeContains(repository, tree, text, { ignoreCase: true });

  return async (typed) => {
    const name = plainPath(typed)
      .replace(/\(.*\)$/, "")
      .replace(/^\//, "");
    if (!/\p{L}/u.test(name) || /\s|^\.\.|^\w+:\//.test(name)) return "is no path or identifier of this repository";
    const lower = name.toLowerCase();
    const matchesGlob = /[*{]/.test(name) ? globMatcher([`**/${lower}`]) : () => false;
    const isPath = (path: string): boolean => path.endsWith(`/${lower}`) || matchesGlob(path.slice(1));
    if (paths.some(isPath)) return "exists";
    if (submodules.some(({ path }) => name.startsWith(`${path}/`))) return "lies in a submodule";
    if ((await repository.attempt(["check-ignore", "--quiet", "--no-index", "--", name])).ok)
      return "is ignored by git, so it may be generated";
    if (await isInCode(name)) return "is still in the code";

    const extension = posix.extname(lower);
    if (extension && (name.includes("/") || extensions.has(extension))) {
      return paths.some((path) => path.endsWith(`/${posix.basename(lower)}`)) ? "may only have moved" : undefined;
    }
    // `Cart.total` is spelled that way nowhere, although the class has the method.
    const parts = name.split(/\.|::|#|->/).filter(Boolean);
    return parts.length > 1 && (await Promise.all(parts.map(isInCode))).every(Boolean)
      ? "may still be in the code"
      : undefined;
  };
}
