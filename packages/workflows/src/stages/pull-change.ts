import {
  fetchRefs,
  findCommit,
  mergeBase,
  type Repository,
  resolveCommit,
  type TemporaryCheckout,
  temporaryCheckout,
  treeAt,
  withOptions,
} from "@planwerk/git";
import { formatItem, type GitHubClient, type ItemRef, type PullRequest } from "@planwerk/github";
import { type Change, commitMessages } from "./change.js";
import type { Surroundings } from "./services.js";

export interface PullChangeOptions {
  github: Pick<GitHubClient, "getPull" | "cloneUrl" | "gitAuth">;
  /** A clone to work in, which saves a download. It is used only if it is clean and at the pull request's head. */
  local?: Repository;
}

/** Enough history for most merge bases. One that lies further back is fetched on demand. */
const DEPTH = 64;

/** A pull request's change, in a checkout of its own. The diff comes from git, so GitHub's size limits do not apply. */
export async function openPullChange(
  reference: ItemRef,
  options: PullChangeOptions,
  surroundings: Surroundings = {},
): Promise<Change> {
  const pull = await options.github.getPull(reference);
  const name = formatItem(pull);
  surroundings.onEvent?.({ type: "step", message: `Fetching ${name}` });
  const { repository, dispose } = await checkOut(pull, options, surroundings);
  try {
    const head = pull.head.sha;
    const rulesRef = await resolveCommit(repository, "FETCH_HEAD");
    const base = await mergeBase(repository, rulesRef, head);
    return {
      name,
      repository,
      base,
      head,
      tree: await repository.run(["rev-parse", `${head}^{tree}`]),
      rulesRef,
      rules: treeAt(repository, rulesRef),
      intent: { title: pull.title, body: pull.body, commits: await commitMessages(repository, base, head) },
      branch: pull.head.ref,
      pull,
      dispose,
    };
  } catch (error) {
    await dispose();
    throw error;
  }
}

/** Leaves the head checked out, and the base branch's tip in `FETCH_HEAD`. */
async function checkOut(
  pull: PullRequest,
  { github, local }: PullChangeOptions,
  { env, signal }: Surroundings,
): Promise<TemporaryCheckout> {
  const git = { env, signal, auth: github.gitAuth };
  const url = github.cloneUrl(pull);
  // Once a pull request is closed, its base branch may hold the change or be gone.
  const base = pull.state === "open" ? `refs/heads/${pull.base.ref}` : pull.base.sha;
  if (local && (await holdsExactly(local, pull.head.sha))) {
    const repository = withOptions(local, git);
    await fetchRefs(repository, [base], { remote: url });
    return { repository, dispose: async () => {} };
  }
  // Never by the head branch's name: a fork's `main` is not this repository's.
  const refs = [base, `refs/pull/${pull.number}/head`, pull.head.sha];
  return temporaryCheckout({ url, refs, at: pull.head.sha, depth: DEPTH }, git);
}

async function holdsExactly(clone: Repository, commit: string): Promise<boolean> {
  if ((await findCommit(clone, "HEAD")) !== commit) return false;
  return (await clone.run(["status", "--porcelain", "--untracked-files=normal"])) === "";
}
