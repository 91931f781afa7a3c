import { tmpdir } from "node:os";
import { PlanwerkError, redact } from "@planwerk/core";
import { attemptGit, type GitOptions } from "./run.js";

export interface RemoteRefs {
  /** The branch that the remote's HEAD names, as a full ref. */
  head?: string;
  /** Commits by ref, `HEAD` included. Empty for a repository with no commit. */
  refs: Record<string, string>;
}

/** Asks a remote for its branches and tags. Resolves to `undefined` if it shows us no such repository. */
export async function listRemote(url: string, options: GitOptions = {}): Promise<RemoteRefs | undefined> {
  const args = ["ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*", "refs/tags/*"];
  // Outside any checkout, whose config could rewrite the address.
  const { ok, stdout, stderr } = await attemptGit(tmpdir(), args, options);
  if (ok) {
    const refs = [...stdout.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, commit, ref]) => [ref, commit]);
    return { head: /^ref: (\S+)\tHEAD$/m.exec(stdout)?.[1], refs: Object.fromEntries(refs) };
  }
  if (/repository '.*' not found|does not appear to be a git repository/.test(stderr)) return undefined;
  // To somebody without a token, GitHub answers for a missing repository with a request to log in.
  if (!options.auth && stderr.includes("could not read Username")) return undefined;
  throw new PlanwerkError("git.fetch-failed", `Could not reach ${redact(url)}: ${stderr}`, {
    hint: "Check the address, the network and that your token may read the repository.",
  });
}
