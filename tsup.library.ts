import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "tsup";

/** A library's entry points are the source files that its `exports` name, with `*` standing for a folder of `src`. */
function entryPoints(): Record<string, string> {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const files = Object.values<Record<string, string>>(exports)
    .flatMap(({ "planwerk-source": file = "" }) =>
      file.includes("*") ? readdirSync("src").map((folder) => file.replace("*", folder)) : [file],
    )
    .filter(existsSync);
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
