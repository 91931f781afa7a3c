import { codeSpan, containLine } from "@planwerk/hygiene/report";
import { bullets, section, sections } from "@planwerk/prompts";
import { type FilesWritten, openFilesPull, type PullTarget } from "../stages/files-pull.js";
import type { Project } from "../stages/project.js";
import type { Surroundings } from "../stages/services.js";
import type { PreparedFeature, PreparedReview } from "./result.js";

const BRANCH = "planwerk-agent/improve-prepared-features";

/** Opens a pull request with the rewritten files. One that differs on the branch from what was reviewed is left alone. */
export async function openImprovementPull(
  project: Project,
  { features }: PreparedReview,
  { branch = BRANCH, footer, ...target }: Omit<PullTarget, "branch"> & { branch?: string; footer?: string },
  surroundings: Surroundings = {},
): Promise<FilesWritten> {
  const files = [];
  for (const { feature_file: path, improved_json: text } of features) {
    if (text !== undefined) files.push({ path, text, expected: (await project.files.read(path)) ?? null });
  }
  if (files.length === 0) return { applied: [], skipped: [] };
  const describe = (paths: readonly string[]) => ({
    title: "Improve the prepared feature specifications",
    body: sections(
      "A review of these specifications found the points below. The edits settle those that need no decision by their author.",
      ...features.filter(({ feature_file }) => paths.includes(feature_file)).map(findingList),
    ),
    footer,
  });
  return openFilesPull({ ...target, branch }, files, describe, surroundings);
}

function findingList({ feature_file, findings }: PreparedFeature): string {
  const lines = findings
    .filter(({ severity }) => severity !== "INFO")
    .map(
      ({ severity, title, spec_pointer }) =>
        `${severity}: ${containLine(title)} ${spec_pointer && codeSpan(spec_pointer)}`,
    );
  return section(codeSpan(feature_file), bullets(lines));
}
