import type { TreeReader } from "@planwerk/git";
import * as z from "zod";
import { parseJsonFile } from "./json-file.js";

/** All that a review relies on. The model is shown the whole file. */
const FeatureHead = z.looseObject({
  feature_id: z.string().min(1),
  title: z.string().nullish(),
  status: z.string().nullish(),
});
type FeatureHead = z.infer<typeof FeatureHead>;

export interface FeatureFile<Data = FeatureHead> {
  path: string;
  text: string;
  data: Data;
}

export type FeatureFolder = "features" | "progress" | "completed";

/** Reads the feature files of some folders under `.planwerk/`. A broken one is named and does not stop the others. */
export async function loadFeatures(
  tree: TreeReader,
  folders: readonly FeatureFolder[],
): Promise<{ features: FeatureFile[]; problems: string[] }> {
  const { features, broken } = await readFeatures(tree, folders, FeatureHead);
  return { features, problems: broken.map(({ problem }) => problem) };
}

const MAX_FEATURE_KB = 512;

/** The same for a caller that relies on more of a file. */
export async function readFeatures<Data>(
  tree: TreeReader,
  folders: readonly FeatureFolder[],
  shape: z.ZodType<Data>,
): Promise<{ features: FeatureFile<Data>[]; broken: { path: string; text: string; problem: string }[] }> {
  const location = new RegExp(`^\\.planwerk/(?:${folders.join("|")})/[^/]+\\.json$`, "i");
  const entries = (await tree.list()).filter(({ path }) => location.test(path));
  const files = await Promise.all(
    entries.map(async ({ path, size, kind }) => {
      if (kind !== "file") return { path, text: "", fault: `it is a ${kind}` };
      if (size > MAX_FEATURE_KB * 1024) return { path, text: "", fault: `it is larger than ${MAX_FEATURE_KB} KB` };
      const text = (await tree.read(path)) ?? "";
      return { path, text, ...parseJsonFile(text, shape) };
    }),
  );
  return {
    features: files.flatMap((file) => ("data" in file ? file : [])),
    broken: files.flatMap(({ path, text, ...read }) =>
      "fault" in read ? { path, text, problem: `${path} is not a feature file: ${read.fault}.` } : [],
    ),
  };
}

export interface FeatureClues {
  branch?: string;
  title?: string;
  body?: string;
  paths: readonly string[];
}

/** The feature that a change is for: named by its branch or title, else the only one named by its files or its body. */
export function matchFeature(features: readonly FeatureFile[], clues: FeatureClues): FeatureFile | undefined {
  const byId = new Map(features.map((feature) => [feature.data.feature_id.toUpperCase(), feature]));
  const namedIn = (text = ""): FeatureFile[] => {
    const ids = new Set(text.toUpperCase().match(/(?<![A-Z])[A-Z]{2,}-\d+/g));
    return [...ids].flatMap((id) => byId.get(id) ?? []);
  };
  const onlyIn = (text?: string): FeatureFile | undefined => {
    const named = namedIn(text);
    return named.length === 1 ? named[0] : undefined;
  };
  const planningFiles = clues.paths.filter((path) => path.startsWith(".planwerk/")).join("\n");
  return namedIn(clues.branch)[0] ?? namedIn(clues.title)[0] ?? onlyIn(planningFiles) ?? onlyIn(clues.body);
}
