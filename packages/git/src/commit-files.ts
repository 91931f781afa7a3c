import type { Repository } from "./repository.js";

/**
 * Makes a commit on `parent` that sets some files, or deletes those whose text is `null`. It is built in the index
 * alone, so no symlink can redirect a write, and no branch moves. It replaces the index: use a checkout of your own.
 */
export async function commitFiles(
  repository: Repository,
  parent: string,
  files: readonly { path: string; text: string | null }[],
  message: string,
): Promise<string> {
  await repository.run(["read-tree", "--end-of-options", parent]);
  for (const { path, text } of files) {
    const blob = text === null ? undefined : await repository.run(["hash-object", "-w", "--stdin"], { input: text });
    const edit = blob ? ["--add", "--cacheinfo", `100644,${blob},${path}`] : ["--force-remove", "--", path];
    await repository.run(["update-index", ...edit]);
  }
  const known = (await repository.attempt(["var", "GIT_COMMITTER_IDENT"])).ok;
  const identity = known ? [] : ["-c", "user.name=planwerk", "-c", "user.email=planwerk@localhost"];
  const tree = await repository.run(["write-tree"]);
  return repository.run([...identity, "commit-tree", tree, "-p", parent], { input: message });
}
