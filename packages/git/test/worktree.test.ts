import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { listWorktrees, openRepository, sweepWorktrees, temporaryWorktree } from "@planwerk/git";
import { createRepository, temporaryDirectory } from "@planwerk/testkit";
import { expect, test } from "vitest";

test("a sweep removes a dead process's worktrees at any stage, and leaves the living and the user's own", async () => {
  const repo = createRepository({ "a.txt": "one\n" });
  const repository = await openRepository(repo.dir, { env: repo.env });
  const living = await temporaryWorktree(repository, "HEAD");
  const unmounted = join(temporaryDirectory(), "mine");
  repo.git("worktree", "add", "--detach", unmounted);
  rmSync(unmounted, { recursive: true });

  const { pid } = spawnSync("true");
  const dead = (stage) => basename(living.repository.root).replace(/-\d+-\w+$/, `-${pid}-${stage}`);
  const elsewhere = join(temporaryDirectory(), dead("whole"));
  repo.git("worktree", "add", "--detach", "--lock", elsewhere);
  mkdirSync(join(repo.env.TMPDIR, dead("folder")));
  mkdirSync(join(repo.dir, ".git/worktrees", dead("record")));

  expect(await sweepWorktrees(repository)).toEqual([]);
  expect(existsSync(elsewhere)).toBe(false);
  expect(readdirSync(repo.env.TMPDIR)).toEqual([basename(living.repository.root)]);
  await living.dispose();
  expect(readdirSync(join(repo.dir, ".git/worktrees"))).toEqual(["mine"]);
  expect((await listWorktrees(repository)).map(({ path }) => path)).toEqual([repo.dir, unmounted]);
});
