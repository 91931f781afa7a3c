import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  root: import.meta.dirname,
  // Tests import sibling packages from source, so an edit needs no build to be seen.
  ssr: { resolve: { conditions: ["planwerk-source", "node"] } },
  test: {
    include: [`{packages/*,eval,plugins,.}/test/**/*.${mode === "slow" ? "slow" : "test"}.ts`],
    exclude: ["**/node_modules/**", "**/fixtures/**"],
    // Scenarios start real processes. The limit only catches a hang.
    testTimeout: mode === "slow" ? 1_800_000 : 180_000,
    hookTimeout: 180_000,
    globalSetup: ["packages/testkit/src/global-setup.ts"],
    maxWorkers: "100%",
    reporters: ["dot"],
    passWithNoTests: mode === "slow",
  },
}));
