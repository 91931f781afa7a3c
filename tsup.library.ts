import { copyFileSync, readFileSync } from "node:fs";
import { defineConfig } from "tsup";

/** A library's entry points are the source files that its `exports` name. */
function entryPoints(): Record<string, string> {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const files = Object.values<{ "planwerk-source": string }>(exports).map((entry) => entry["planwerk-source"]);
  return Object.fromEntries(files.map((file) => [file.slice("./src/".length, -".ts".length), file]));
}

export default defineConfig({
  entry: entryPoints(),
  format: "esm",
  target: "node20",
  clean: true,
  silent: true,
  onSuccess: async () => copyFileSync("../../LICENSE", "dist/LICENSE"),
  // tsup's type step sets `baseUrl`, which TypeScript 6 deprecates.
  dts: { compilerOptions: { ignoreDeprecations: "6.0", customConditions: [] } },
});
