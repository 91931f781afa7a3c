import { existsSync } from "node:fs";
import { mirrorDirectory, renderBlocks, renderHits, searchMirror, showBlocks } from "@planwerk/brain/search";
import { usageError } from "@planwerk/core";
import type { FormatFlag } from "../../flags/format.js";
import type { Invocation } from "../../invocation.js";
import { mirrorProgress } from "./progress.js";

interface Flags extends FormatFlag {
  show?: string;
  kind?: string[];
  state?: string[];
  label?: string[];
  author?: string[];
  limit?: number;
}

/** It reads no config file, so the checkout that a session is in cannot stop it. No message repeats an argument. */
export async function run(invocation: Invocation<Flags>): Promise<void> {
  const { flags, signal, progress, print, printJson } = invocation;
  const { mirror, words } = await splitArguments(invocation);
  if ((flags.show === undefined) === (words.length === 0)) {
    throw usageError("cli.query-or-show", "Give either a query or --show.", "Add --help to see the usage.");
  }
  const options = { ...flags, signal, onEvent: mirrorProgress(invocation) };
  if (flags.show !== undefined) {
    const shown = await showBlocks(mirror, flags.show, options);
    return flags.format === "json" ? printJson(shown) : print(renderBlocks(shown));
  }
  const result = await searchMirror(mirror, words.join(" "), options);
  if (result.damaged.length > 0) {
    const message = `Damaged files were not searched (${result.damaged.length}). \`planwerk brain sync\` mends them.`;
    progress.onEvent({ type: "warning", message });
  }
  return flags.format === "json" ? printJson(result) : print(renderHits(result));
}

async function splitArguments(invocation: Invocation<Flags>): Promise<{ mirror: string; words: string[] }> {
  const { args, env, flags } = invocation;
  const [first = "", ...rest] = args;
  // The form that sessions use needs neither git nor the GitHub package.
  const [, owner, repo] = /^([\w-]+)\/(\w[\w.-]*)$/.exec(first) ?? [];
  const mirror = owner && repo && mirrorDirectory({ owner, repo }, env);
  if (mirror && existsSync(mirror)) return { mirror, words: rest };

  // A lone `src/cart.js` is a query.
  const isNamed = /^\S+\/\S+$/.test(first) && (rest.length > 0 || flags.show !== undefined);
  const { namedRepository } = await import("../../github.js");
  const repository = await namedRepository(invocation, isNamed ? first : undefined).catch(() => {
    throw usageError("cli.no-repository", "There is no repository to search.", "Put owner/repo before the query.");
  });
  return { mirror: mirrorDirectory(repository, env), words: isNamed ? rest : args };
}
