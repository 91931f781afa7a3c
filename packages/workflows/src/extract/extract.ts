import { stat } from "node:fs/promises";
import { join } from "node:path";
import { usageError } from "@planwerk/core";
import { ifExists } from "@planwerk/core/fs";
import { codeSpan } from "@planwerk/hygiene/report";
import { REPOSITORY_PATTERNS } from "@planwerk/patterns";
import { bullets, sections } from "@planwerk/prompts";
import { type FilesWritten, openFilesPull, type PullTarget } from "../stages/files-pull.js";
import { type KnowledgeOptions, requireWiki } from "../stages/knowledge.js";
import type { Surroundings } from "../stages/services.js";
import { warnTo } from "../stages/survivable.js";
import { asCatalogPattern, type WikiPattern, wikiPatterns } from "./wiki-patterns.js";
import { writeFiles } from "./write-files.js";

/** A pull request, a checkout's own patterns, or the built-in catalog in a checkout of planwerk. */
export type Destination =
  | ({ kind: "pull-request"; footer?: string } & Pick<PullTarget, "github" | "repository">)
  | { kind: "checkout" | "catalog"; root: string };

export interface ExtractOptions {
  /** It must name a wiki. */
  knowledge: KnowledgeOptions;
  destination: Destination;
  choose(patterns: readonly WikiPattern[]): Promise<readonly WikiPattern[]>;
  /** Replaces a file that exists with another text. */
  overwrite?: boolean;
}

const BRANCH = "planwerk-agent/extract-review-patterns";
const CATALOG = "packages/patterns/catalog";

/** Copies review patterns from a wiki into files that are committed and reviewed. It calls no model. */
export async function extractPatterns(
  { knowledge, destination, choose, overwrite }: ExtractOptions,
  surroundings: Surroundings = {},
): Promise<FilesWritten> {
  if (destination.kind === "catalog" && !(await ifExists(stat(join(destination.root, CATALOG))))) {
    throw usageError(
      "extract.no-catalog",
      `${destination.root} has no ${CATALOG}.`,
      "Run it in a checkout of planwerk.",
    );
  }
  const { wiki } = await requireWiki(knowledge, surroundings);
  const chosen = await choose(await wikiPatterns(wiki, warnTo(surroundings)));
  const files = chosen.map(({ stem, text }) => ({
    ...(destination.kind === "catalog"
      ? { path: `${CATALOG}/review/${stem}.md`, text: asCatalogPattern(text) }
      : { path: `${REPOSITORY_PATTERNS}/${stem}.md`, text }),
    expected: overwrite ? undefined : null,
  }));
  if (files.length === 0) return { applied: [], skipped: [] };
  if (destination.kind !== "pull-request") return writeFiles(destination.root, files);

  const describe = (paths: readonly string[]) => ({
    title: "Add review patterns from the wiki",
    body: sections(
      `These are copied from the wiki of ${codeSpan(wiki.repository)} at ${codeSpan(wiki.commit?.slice(0, 12) ?? "")}. Once merged, they apply to every review, and change only through a pull request.`,
      bullets(paths.map(codeSpan)),
    ),
    footer: destination.footer,
  });
  return openFilesPull({ ...destination, branch: BRANCH }, files, describe, surroundings);
}
