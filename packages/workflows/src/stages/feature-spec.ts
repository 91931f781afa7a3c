import { posix } from "node:path";
import { usageError } from "@planwerk/core";
import type { TreeReader } from "@planwerk/git";
import * as z from "zod";
import { type FeatureFile, type FeatureFolder, readFeatures } from "./features.js";

const Text = z.string().nullish();
const Texts = z.array(z.string()).nullish();
const listOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.object(shape)).nullish();

/** The keys that planwerk knows. Parsing drops the others, so a file is always rewritten from its text. */
export const FeatureSpec = z.object({
  feature_id: z.string().trim().min(1),
  title: Text,
  slug: Text,
  status: Text,
  description: Text,
  stories: listOf({ title: Text, role: Text, want: Text, so_that: Text, criteria: Texts }),
  requirements: listOf({
    id: Text,
    description: Text,
    priority: Text,
    rationale: Text,
    // biome-ignore lint/suspicious/noThenProperty: the format's own key, and never a function
    scenarios: listOf({ name: Text, when: Text, then: Text, and_then: Texts }),
  }),
  tasks: listOf({ id: Text, title: Text, description: Text, status: Text, requirements: Texts }),
  test_specifications: listOf({
    test_file: Text,
    test_function: Text,
    story: Text,
    expected: Text,
    requirement_id: Text,
  }),
});
export type FeatureSpec = z.infer<typeof FeatureSpec>;
export type Feature = FeatureFile<FeatureSpec>;

export interface FeatureChoice {
  /** Only the feature with this id. */
  feature?: string;
  /** Only this file: its name, or its path from the repository's root. */
  file?: string;
}

/** The chosen features of one folder, and what is wrong with each file that may be among them and cannot be read. */
export async function chooseFeatures(
  tree: TreeReader,
  folder: FeatureFolder,
  { feature, file }: FeatureChoice,
): Promise<{ features: Feature[]; broken: string[] }> {
  const all = await readFeatures(tree, [folder], FeatureSpec);
  const home = `.planwerk/${folder}`;
  const path = file && posix.normalize(file.includes("/") ? file : `${home}/${file}`);
  const isAtPath = (one: { path: string }): boolean => !path || sameWord(one.path, path);
  const features = all.features.filter((one) => isAtPath(one) && (!feature || sameWord(one.data.feature_id, feature)));
  if (feature && features.length > 0) return { features, broken: [] };

  const mayBeMeant = (one: { path: string; text: string }): boolean =>
    !feature || `${one.path} ${one.text}`.toLowerCase().includes(feature.toLowerCase());
  const broken = all.broken.filter((one) => isAtPath(one) && mayBeMeant(one)).map(({ problem }) => problem);
  if (features.length + broken.length > 0 || (!feature && !file)) return { features, broken };

  const other = path && all.features.find(isAtPath);
  const message = other
    ? `${other.path} is the feature ${other.data.feature_id}, not ${feature}.`
    : `${home} has no ${file ? `file ${file}` : `feature ${feature}`}.`;
  const ids = all.features.slice(0, 20).map(({ data }) => data.feature_id);
  throw usageError(
    "features.not-found",
    message,
    ids.length > 0 ? `It holds ${ids.join(", ")}.` : "It holds no feature.",
  );
}

/** People type ids and states in any letter case. */
export function sameWord(a: string | null | undefined, b: string): boolean {
  return a?.trim().toLowerCase() === b.trim().toLowerCase();
}
