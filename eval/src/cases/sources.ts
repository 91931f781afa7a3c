import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { digest, keepScratch } from "@planwerk/core/fs";
import {
  type GitOptions,
  mergeBase,
  openRepository,
  resolveCommit,
  temporaryCheckout,
  treeAt,
  withOptions,
} from "@planwerk/git";
import type { Side } from "@planwerk/hygiene";
import { writeFiles } from "@planwerk/testkit";
import { type Files, filesOf } from "./files.js";
import type { HistoryCase, WrittenCase } from "./schema.js";

/** The code of a case, without its labels. */
export interface Sources {
  /** Changes whenever what a reviewer would see does. */
  digest: string;
  read(path: string, side: Side): Promise<string | undefined>;
  /** A throwaway repository at the change. Nothing in it names the case. */
  checkOut(options: GitOptions): Promise<Checkout>;
}

export interface Checkout {
  directory: string;
  base: string;
  dispose(): Promise<void>;
}

/** git's own value for no limit. Without any depth, it refuses what it fetches from a shallow clone. */
const WHOLE_HISTORY = 2 ** 31 - 1;

// Fixed, so that a case has the same commits on every machine, whatever the user's git config says.
const COMMITTER = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Developer",
  GIT_AUTHOR_EMAIL: "developer@example.com",
  GIT_AUTHOR_DATE: "2025-01-06T09:00:00Z",
  GIT_COMMITTER_NAME: "Developer",
  GIT_COMMITTER_EMAIL: "developer@example.com",
  GIT_COMMITTER_DATE: "2025-01-06T09:00:00Z",
};

export function writtenSources(file: WrittenCase): Sources {
  const files = filesOf(file);
  if (isDeepStrictEqual(files.base, files.head)) throw new Error("Its change changes nothing.");
  return {
    digest: digest(JSON.stringify([file.message, files])),
    read: async (path, side) => files[side][path],
    checkOut: ({ env = process.env, signal }) =>
      keepScratch({ env }, async ({ path: directory, dispose }) => {
        const gitDir = join(directory, ".git");
        const { run } = withOptions(
          { root: directory, gitDir, commonDir: gitDir },
          { env: { ...env, ...COMMITTER }, signal },
        );
        const commit = async (content: Files, message: string): Promise<void> => {
          writeFiles(directory, content);
          await run(["add", "--all", "--force"]);
          await run(["commit", "--quiet", "--message", message]);
        };
        await run(["init", "--quiet", "--template=", "--initial-branch=main"]);
        await commit(files.base, "Import the project");
        await run(["switch", "--quiet", "--create", "change"]);
        await run(["rm", "-r", "--quiet", "."]);
        await commit(files.head, file.message);
        return { directory, base: "main", dispose };
      }),
  };
}

export async function historySources(file: HistoryCase, directory: string, options: GitOptions): Promise<Sources> {
  const origin = await openRepository(directory, options);
  const head = await resolveCommit(origin, file.head);
  const base = await mergeBase(origin, await resolveCommit(origin, file.base), head);
  if (base === head)
    throw new Error(`${file.head} adds nothing to ${file.base}. Name a commit from before the change as base.`);
  const trees = { base: treeAt(origin, base), head: treeAt(origin, head) };
  return {
    digest: digest(`${base}..${head}`),
    read: (path, side) => trees[side].read(path),
    async checkOut(options) {
      // Fetching only the head leaves out later commits, one of which may be the fix.
      const { repository, dispose } = await temporaryCheckout(
        { url: origin.root, refs: [head], depth: WHOLE_HISTORY },
        options,
      );
      return { directory: repository.root, base, dispose };
    },
  };
}
