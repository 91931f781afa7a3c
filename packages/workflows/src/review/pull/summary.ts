import { type GitHubClient, type Passage, type Post, type PullRequest, verbatim } from "@planwerk/github";
import { type Draft, type Finding, isUngrounded } from "@planwerk/hygiene";
import { renderMarker } from "@planwerk/hygiene/report";
import { usageSection } from "../../stages/markdown.js";
import { isRedacted } from "../../stages/secret-names.js";
import { reviewMarkdown } from "../markdown.js";
import type { Review } from "../result.js";
import { STATE_VERSION } from "./stored.js";

export interface SummaryOptions {
  /** The findings to list, if not all. The counts, the verdict and the stored state cover all of them. */
  shown?: readonly Finding[];
  /** The line under the title that names the tool and the model. */
  attribution?: string;
}

/** The one comment that holds the report, and the state from which the next review continues. */
export function summaryPost(
  github: Pick<GitHubClient, "webUrl">,
  pull: PullRequest,
  review: Review,
  { headMoved, ...options }: SummaryOptions & { headMoved: boolean },
): Post {
  const { change, findings, gates, usage, summary, models, follow_up } = review;
  const moved = headMoved ? ["> [!NOTE]\n> The branch has moved on since this commit. No thread was resolved."] : [];
  const link = (finding: Draft) => permalink(github.webUrl(pull), change, finding);
  const markdown = reviewMarkdown(review, { ...options, link, sections: moved });
  const { fixed = [], provisional = [], checkpoint } = follow_up ?? {};
  const wiki_commit = review.knowledge.wiki?.commit;
  return {
    body: keepLive(markdown, [renderMarker(review), usageSection(usage)]),
    references: [pull],
    data: {
      data: { commit_sha: change.head, wiki_commit, findings, gates, usage, summary, models, fixed, provisional },
      state: { version: STATE_VERSION, checkpoint },
    },
  };
}

/** Everything but these pieces of the program's own is defused, as one text and so in its real context. */
function keepLive(markdown: string, [piece, ...others]: readonly string[]): Passage[] {
  if (piece === undefined) return [markdown];
  const start = piece ? markdown.indexOf(piece) : -1;
  if (start < 0) return keepLive(markdown, others);
  const rest = markdown.slice(start + piece.length).trimStart();
  return [markdown.slice(0, start), verbatim(piece), ...keepLive(rest, others)];
}

function permalink(repository: string, { head, base }: Review["change"], finding: Draft): string | undefined {
  if (isUngrounded(finding) || isRedacted(finding.file)) return undefined;
  const { file, side, line, line_end } = finding;
  const path = file.split("/").map(encodeURIComponent).join("/").replaceAll("(", "%28").replaceAll(")", "%29");
  // Without `plain`, GitHub renders a Markdown file and ignores the lines.
  const plain = /\.(md|markdown|rst|adoc)$/i.test(file) ? "?plain=1" : "";
  const lines = line ? `${plain}#L${line}${line_end && line_end > line ? `-L${line_end}` : ""}` : "";
  return `${repository}/blob/${side === "base" ? base : head}/${path}${lines}`;
}
