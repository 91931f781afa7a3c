import { type Repository, treeContains } from "@planwerk/git";

/** Those of some one-line texts that a file of the tree holds. */
export function textsInTree(
  { repository, tree }: { repository: Repository; tree: string },
  texts: readonly string[],
  options?: { ignoreCase: boolean },
): Promise<Set<string>> {
  return sift(texts, (some) => treeContains(repository, tree, some.join("\n"), options));
}

/**
 * The items that pass a test which can only say whether any of several does. A search reads the whole tree, and most of
 * what is looked for is absent, so all are tried at once and only a group with a hit is halved.
 */
export async function sift(
  items: readonly string[],
  anyPasses: (some: readonly string[]) => Promise<boolean>,
): Promise<Set<string>> {
  const passing = new Set<string>();
  const groups = items.length > 0 ? [[...new Set(items)]] : [];
  for (const group of groups) {
    if (!(await anyPasses(group))) continue;
    if (group.length === 1) passing.add(group[0] as string);
    else groups.push(group.slice(0, group.length >> 1), group.slice(group.length >> 1));
  }
  return passing;
}
