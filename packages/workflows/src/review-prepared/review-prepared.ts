import { redactDeep } from "@planwerk/core";
import { preparedPass, type SpecEdit, SpecFinding } from "@planwerk/prompts";
import type * as z from "zod";
import { byRank, numberer } from "../stages/analysis.js";
import { examineFeatures, type FeatureOptions } from "../stages/feature-report.js";
import { chooseFeatures, type Feature, sameWord } from "../stages/feature-spec.js";
import { pathOf, pointerOf, valueAt } from "../stages/json-file.js";
import { recorded } from "../stages/metered.js";
import type { Project } from "../stages/project.js";
import type { Services } from "../stages/services.js";
import { faultsOf } from "./faults.js";
import { type PreparedFeature, PreparedFinding, type PreparedReview } from "./result.js";
import { rewrite } from "./rewrite.js";

export interface PreparedOptions extends FeatureOptions {
  /** Also asks for the edits that settle the findings, and gives the rewritten files. It is never cached. */
  rewrite?: boolean;
}

type Reported = z.infer<typeof SpecFinding>;

/** Judges the text of the prepared features in `.planwerk/features`. It returns data and changes no file. */
export async function reviewPrepared(
  project: Project,
  options: PreparedOptions,
  given: Services,
): Promise<PreparedReview> {
  const services = recorded(given);
  const chosen = await chooseFeatures(project.files, "features", options);
  chosen.broken.forEach(services.warn);
  const features = chosen.features.filter(({ path, data: { status } }) => {
    const isPrepared = sameWord(status, "prepared");
    if (!isPrepared && (options.feature || options.file))
      services.warn(`${path} is passed over: its status is ${status ?? "not set"}.`);
    return isPrepared;
  });
  const { examined, models } = await examineFeatures(
    project,
    features,
    {
      ...options,
      cached: !options.rewrite,
      job({ text, data }, name, guidance) {
        const faults = faultsOf(data).map(({ pointer, message }) => `${pointer}: ${message}`);
        return {
          pass: preparedPass(name),
          input: { feature: text, guidance, faults, rewrite: options.rewrite ?? false },
        };
      },
    },
    services,
  );

  const nextId = numberer();
  const entries = examined.map(({ feature, entry, reply }): PreparedFeature => {
    const whole: unknown = JSON.parse(feature.text);
    const findings = [...provenFindings(feature), ...(reply?.findings ?? [])]
      .sort(byRank(SpecFinding.shape.severity.options, ({ severity }) => severity))
      .map((finding) => ({ id: nextId(finding.severity), ...placedFinding(finding, feature, whole) }));
    return { ...redactDeep({ ...entry, findings }), ...(options.rewrite && improved(feature, reply?.edits)) };
  });
  const finished = entries.filter(({ failure }) => !failure);
  const total = features.length + chosen.broken.length;
  const count = entries.reduce((sum, { findings }) => sum + findings.length, 0);
  return {
    version: 1,
    repo: project.name,
    overview:
      total > 0
        ? `Features reviewed: ${finished.length} of ${total}. Findings: ${count}.`
        : "Nothing to review: no feature in .planwerk/features has the status prepared.",
    complete: finished.length === total && entries.every(({ rewrite_refused }) => !rewrite_refused),
    features: entries,
    models,
    usage: services.runner.usage(),
    warnings: services.warnings,
  };
}

function provenFindings({ data }: Feature): Reported[] {
  return faultsOf(data).map(({ pointer, message }) => ({
    severity: "WARNING",
    title: message,
    description: "An implementer cannot tell which item is meant.",
    suggestion: "Correct the id.",
    spec_pointer: pointer,
    confidence: "verified",
  }));
}

/** A pointer that leads nowhere is cut back to the nearest place that the file has, and its finding is in doubt. */
function placedFinding(
  finding: Reported,
  { path: feature_file, data }: Feature,
  whole: unknown,
): Omit<PreparedFinding, "id"> {
  const path = pathOf(finding.spec_pointer);
  const lost = path.findIndex((_, index) => valueAt(whole, path.slice(0, index + 1)) === undefined);
  // A key that is absent is a fair thing to point at. An item that is absent is not.
  const isSound = lost < 0 || (lost === path.length - 1 && typeof path[lost] === "string");
  const top = path[0] === "test_specifications" ? "tests" : path[0];
  return {
    feature_id: data.feature_id,
    feature_file,
    category: PreparedFinding.shape.category.catch("other").parse(top),
    ...finding,
    spec_pointer: pointerOf(isSound ? path : path.slice(0, lost)),
    confidence: isSound ? finding.confidence : "uncertain",
  };
}

function improved(feature: Feature, edits: readonly SpecEdit[] = []): Partial<PreparedFeature> {
  const result = rewrite(feature, edits);
  if ("refused" in result) return { rewrite_refused: result.refused };
  return result.text === feature.text ? {} : { improved_json: result.text };
}
