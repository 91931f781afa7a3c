import { closedByMessage } from "./closing.js";
import { markMerged } from "./merge.js";
import type { Pull } from "./pull.js";
import type { Repository } from "./repository.js";
import type { Who } from "./world.js";

export interface Push {
  by?: Who;
  /** False for the Actions token, whose pushes start no workflow. */
  startsCi?: boolean;
}

/** What GitHub does once a branch has moved. `from` or `to` is missing for a branch that was made or deleted. */
export function afterPush(
  repository: Repository,
  branch: string,
  from: string | undefined,
  to: string | undefined,
  push: Push,
): void {
  const open = [repository, repository.parent]
    .flatMap((home) => home?.pulls ?? [])
    .filter((pull) => pull.state === "OPEN");
  const heads = open.filter((pull) => pull.headRepository === repository && pull.headRefName === branch);
  const bases = open.filter((pull) => pull.repository === repository && pull.baseRefName === branch);
  if (!to) {
    for (const pull of [...heads, ...bases]) pull.close(push.by);
    return;
  }
  for (const pull of heads) moveHead(pull, push);
  for (const pull of bases) {
    pull.unknownPolls = repository.unknownPolls;
    if (repository.bare.isAncestor(pull.headRefOid, to)) markMerged(pull, to, push);
  }
  if (from && branch === repository.defaultBranch) closeByCommits(repository, `${from}..${to}`, push);
  if (push.startsCi !== false) repository.results(to).build(branch);
}

function moveHead(pull: Pull, { by, startsCi }: Push): void {
  const { repository, headRefOid: before } = pull;
  pull.follow();
  pull.touch();
  if (!repository.bare.isAncestor(before, pull.headRefOid)) {
    const [beforeCommit, afterCommit] = [before, pull.headRefOid].map((oid) => repository.findCommit(oid));
    pull.record("HeadRefForcePushedEvent", by, { beforeCommit, afterCommit });
  }
  if (startsCi !== false) repository.results(pull.headRefOid).build(pull.headRefName);
}

function closeByCommits(repository: Repository, range: string, { by }: Push): void {
  for (const commit of repository.log("--reverse", range)) {
    for (const issue of closedByMessage(commit.message, repository)) {
      if (issue.state === "OPEN") issue.close({ by, closer: commit });
    }
  }
}
