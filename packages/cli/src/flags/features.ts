import { isAbsolute, relative, resolve } from "node:path";
import type { Command } from "commander";
import type { Invocation } from "../invocation.js";
import type { OpenProject } from "../project.js";
import { text } from "./values.js";

export interface FeatureFlags {
  feature?: string;
  file?: string;
}

export function addFeatureFlags(command: Command): Command {
  return command
    .option("--feature <id>", "only the feature with this id", text)
    .option("--file <file>", "only this feature file, by its name or path", text);
}

/** The flags, with a path that starts at the user's directory made to start at the repository's root. */
export function featureChoice({ flags, cwd }: Invocation<FeatureFlags>, { clone }: OpenProject): FeatureFlags {
  const { feature, file } = flags;
  const isFromHere = file && (isAbsolute(file) || (file.includes("/") && !file.startsWith(".planwerk/")));
  return { feature, file: clone && isFromHere ? relative(clone.root, resolve(cwd, file)) : file };
}
