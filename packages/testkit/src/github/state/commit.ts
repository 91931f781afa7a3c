import type { Repository } from "./repository.js";

export interface Signature {
  name: string;
  email: string;
  date: string;
}

export interface Commit {
  type: "Commit";
  repository: Repository;
  oid: string;
  parentOids: string[];
  author: Signature;
  committer: Signature;
  message: string;
}

/** The commits that `git log` lists for these arguments. */
export function readCommits(repository: Repository, ...range: string[]): Commit[] {
  const format = "--format=%H%n%P%n%an%n%ae%n%aI%n%cn%n%ce%n%cI%n%B";
  const records = repository.bare.git("log", "-z", format, ...range, "--").split("\0");
  return records.filter(Boolean).map((record) => {
    const [oid = "", parents = "", ...lines] = record.split("\n");
    const signature = ([name = "", email = "", date = ""]: string[]): Signature => ({ name, email, date });
    return {
      type: "Commit",
      repository,
      oid,
      parentOids: parents.split(" ").filter(Boolean),
      author: signature(lines.slice(0, 3)),
      committer: signature(lines.slice(3, 6)),
      message: lines.slice(6).join("\n").trim(),
    };
  });
}

export function headline(commit: Commit): string {
  return commit.message.split("\n", 1)[0] ?? "";
}
