import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cleanEnvironment, type Environment, temporaryDirectory, writeFiles } from "./environment.js";

/** File contents by path. `null` deletes the file. */
export type Files = Record<string, string | Uint8Array | null>;

export interface TestRepository {
  dir: string;
  env: Environment;
  /** Runs git there and returns its trimmed output. */
  git(...args: string[]): string;
  write(files: Files): void;
  read(path: string): string;
  /** Writes the files, commits everything and returns the commit's SHA. */
  commit(message: string, files?: Files): string;
}

/** A throwaway repository on `main`. With `files` it has a first commit that holds them. */
export function createRepository(files?: Files): TestRepository {
  const repository = repositoryAt(temporaryDirectory());
  repository.git("init", "--quiet", "--template=");
  if (files) repository.commit("Start the project", files);
  return repository;
}

export function cloneRepository(url: string, ...flags: string[]): TestRepository {
  const repository = repositoryAt(temporaryDirectory());
  repository.git("clone", "--quiet", ...flags, url, ".");
  return repository;
}

export function repositoryAt(dir: string): TestRepository {
  const env = cleanEnvironment();
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity }).trim();
  const write = (files: Files): void => {
    for (const [path, content] of Object.entries(files)) {
      if (content === null) rmSync(join(dir, path));
      else writeFiles(dir, { [path]: content });
    }
  };
  return {
    dir,
    env,
    git,
    write,
    read: (path) => readFileSync(join(dir, path), "utf8"),
    commit(message, files = {}) {
      write(files);
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "--message", message);
      return git("rev-parse", "HEAD");
    },
  };
}
