import { messageOf } from "@planwerk/core";
import type { TreeReader } from "@planwerk/git";
import * as z from "zod";

/** The keys that the program relies on. The model is shown the whole file. */
const FeatureHead = z.looseObject({
  feature_id: z.string().min(1),
  title: z.string().optional(),
  status: z.string().optional(),
});

export interface FeatureFile {
  path: string;
  text: string;
  data: z.infer<typeof FeatureHead>;
}

export type FeatureFolder = "features" | "progress" | "completed";

/** Reads the feature files of some folders under `.planwerk/`. A broken one is named and does not stop the others. */
export async function loadFeatures(
  tree: TreeReader,
  folders: readonly FeatureFolder[],
): Promise<{ features: FeatureFile[]; problems: string[] }> {
  const location = new RegExp(`^\\.planwerk/(?:${folders.join("|")})/[^/]+\\.json$`, "i");
  const paths = (await tree.list()).map(({ path }) => path).filter((path) => location.test(path));
  const texts = await Promise.all(paths.map(tree.read));
  const features: FeatureFile[] = [];
  const problems: string[] = [];
  for (const [position, path] of paths.entries()) {
    const text = texts[position] ?? "";
    try {
      features.push({ path, text, data: FeatureHead.parse(JSON.parse(text)) });
    } catch (error) {
      problems.push(
        `${path} is not a feature file: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
      );
    }
  }
  return { features, problems };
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
