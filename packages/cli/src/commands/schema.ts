import { Argument, type Command } from "commander";
import * as z from "zod";
import type { Action } from "../invocation.js";

const SCHEMAS: Record<string, () => Promise<z.ZodType>> = {
  review: async () => (await import("@planwerk/workflows/review")).Review,
  hygiene: async () => (await import("@planwerk/workflows/hygiene")).HygieneReport,
  check: async () => (await import("@planwerk/workflows/check")).CheckResult,
  elaborate: async () => (await import("@planwerk/workflows/elaborate")).Elaboration,
  plan: async () => (await import("@planwerk/workflows/plan")).PlanResult,
  document: async () => (await import("@planwerk/workflows/document")).Documentation,
  prompt: async () => (await import("@planwerk/workflows/prompt")).IssuePrompt,
  implement: async () => (await import("@planwerk/workflows/implement")).Implementation,
  audit: async () => (await import("@planwerk/workflows/audit")).Audit,
  propose: async () => (await import("@planwerk/workflows/propose")).Proposals,
  glossary: async () => (await import("@planwerk/workflows/glossary")).Glossary,
  "gap-analysis": async () => (await import("@planwerk/workflows/gap-analysis")).GapAnalysis,
  "review-prepared": async () => (await import("@planwerk/workflows/review-prepared")).PreparedReview,
  extract: async () => (await import("@planwerk/workflows/extract")).Extraction,
  sync: async () => (await import("@planwerk/workflows/sync")).WikiSync,
  fix: async () => (await import("@planwerk/workflows/fix")).FixResult,
  address: async () => (await import("@planwerk/workflows/address")).AddressResult,
  rebase: async () => (await import("@planwerk/workflows/rebase")).RebaseResult,
  ship: async () => (await import("@planwerk/workflows/ship")).ShipResult,
  config: async () => (await import("../config/schema.js")).Config,
};

export function define(command: Command, action: Action): void {
  command.addArgument(new Argument("<name>", "a command, or config").choices(Object.keys(SCHEMAS))).action(
    action(async ({ args: [name = ""], printJson }) => {
      const { required, ...schema } = z.toJSONSchema((await SCHEMAS[name]?.()) ?? z.never());
      // Parsing fills in every section of the config, but a file needs none.
      printJson(name === "config" ? schema : { ...schema, required });
    }),
  );
}
