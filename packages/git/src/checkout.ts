import { PlanwerkError, redact } from "@planwerk/core";
import { keepScratch, makePrivateDirectory } from "@planwerk/core/fs";
import { openRepository, type Repository } from "./repository.js";
import { attemptGit, type GitOptions, gitFailure } from "./run.js";

export interface CheckoutSource {
  url: string;
  /** What to fetch: refs, refspecs or commits. Defaults to the remote's HEAD. */
  refs?: readonly string[];
  /** What to check out, detached. Defaults to the first of `refs`. */
  at?: string;
  /** How many commits of history to fetch. Defaults to all. */
  depth?: number;
}

export interface TemporaryCheckout {
  repository: Repository;
  dispose(): Promise<void>;
}

/** Checks a remote out into a private temporary directory. */
export function temporaryCheckout(source: CheckoutSource, options: GitOptions = {}): Promise<TemporaryCheckout> {
  return keepScratch(options, async ({ path, dispose }) => ({
    repository: await fetchCheckout(path, source, options),
    dispose,
  }));
}

/** Checks a remote out into an empty `directory`. No hook runs, and no submodule or LFS object is fetched. */
export async function fetchCheckout(
  directory: string,
  { url, refs = ["HEAD"], at = "FETCH_HEAD", depth }: CheckoutSource,
  options: GitOptions = {},
): Promise<Repository> {
  await makePrivateDirectory(directory);
  const init = ["init", "--quiet", "--template="];
  const created = await attemptGit(directory, init, options);
  if (!created.ok) throw gitFailure(init, created);
  const repository = await openRepository(directory, options);
  await repository.run(["remote", "add", "--", "origin", url]);
  await fetchRefs(repository, refs, { depth });
  // A relative `core.hooksPath` in the user's config would name a folder of the fetched files.
  const plain = ["-c", "core.hooksPath=/dev/null", "-c", "core.autocrlf=false"];
  const commit = await repository.run(["rev-parse", "--verify", "--end-of-options", `${at}^{commit}`]);
  await repository.run([...plain, "checkout", "--quiet", "--no-recurse-submodules", "--detach", commit]);
  return repository;
}

/** Fetches refs, refspecs or commits from a remote's name or address. Only a refspec's own target moves. */
export async function fetchRefs(
  repository: Repository,
  refs: readonly string[],
  { remote = "origin", depth }: { remote?: string; depth?: number } = {},
): Promise<void> {
  const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--refmap="];
  const shallow = depth ? [`--depth=${depth}`] : [];
  const { ok, stderr } = await repository.attempt(["fetch", ...flags, ...shallow, "--", remote, ...refs]);
  if (ok) return;
  throw new PlanwerkError("git.fetch-failed", `Could not fetch ${refs.join(", ")} from ${redact(remote)}: ${stderr}`, {
    hint: "Check the address, the network and that your token may read the repository.",
  });
}
