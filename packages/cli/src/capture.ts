import type { CaptureOptions } from "@planwerk/workflows/capture";
import type { KnowledgeOptions } from "@planwerk/workflows/stages";
import type { Config } from "./config/schema.js";
import type { CaptureFlags } from "./flags/capture.js";
import { boolean, variable } from "./flags/values.js";
import type { Invocation } from "./invocation.js";
import { canAsk, confirm } from "./terminal/questions.js";

interface CaptureContext {
  config: Config;
  knowledge: KnowledgeOptions;
  /** For `ship`, which asks nothing even at a terminal. */
  unattended?: boolean;
}

/** The capture pass's settings, or nothing when it is off. Call it before the work, so that its warnings come first. */
export function captureOptions(
  invocation: Invocation<CaptureFlags>,
  { config, knowledge: { wiki }, unattended = false }: CaptureContext,
): CaptureOptions | undefined {
  const { flags, env, progress } = invocation;
  const warn = (message: string): void => progress.onEvent({ type: "warning", message });
  if (flags.capture === false) return undefined;
  if (!wiki) {
    if (flags.captureWiki) warn("--capture-wiki has no effect while the wiki is off. Add --wiki.");
    return undefined;
  }
  if (!(flags.captureWiki ?? config.capture.wiki ?? variable(env, "CAPTURE_WIKI", boolean))) return {};
  if (flags.yes) return { confirmWrite: async () => true };
  if (unattended || !canAsk()) {
    warn("Nobody can confirm wiki pages in this run, so they are only proposed. Add --yes to write them.");
    return {};
  }
  return {
    confirmWrite(pages) {
      for (const { path, text, replaces } of pages) {
        progress.onEvent({ type: "step", message: `${path} (${replaces ? "replaces a page" : "new"})\n\n${text}` });
      }
      return confirm(invocation, `Write these pages to the wiki of ${wiki.repository}?`);
    },
  };
}
