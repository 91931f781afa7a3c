import { defineConfig } from "tsup";
import { catalogFiles } from "../patterns/src/catalog-files.js";
import { licences } from "./licences.js";

export default defineConfig({
  entry: ["src/bin.ts"],
  format: "esm",
  target: "node20",
  clean: true,
  silent: true,
  // One self-contained bundle, split so that a command loads only its own code.
  noExternal: [/.*/],
  splitting: true,
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  esbuildPlugins: [
    licences,
    {
      name: "embed-the-pattern-catalog",
      setup(build) {
        build.onLoad({ filter: /patterns[\\/]src[\\/]catalog-files\.ts$/ }, () => ({
          contents: `export const catalogFiles = () => (${JSON.stringify(catalogFiles())});`,
        }));
      },
    },
  ],
  esbuildOptions(options) {
    options.metafile = true;
    options.conditions = ["planwerk-source"];
    // Its main file loads the others in a way that no bundler can follow.
    options.alias = { "jsonc-parser": "jsonc-parser/lib/esm/main.js" };
  },
});
