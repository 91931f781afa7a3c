import { renderMemoryIndex } from "@planwerk/patterns";
import { findMemoryPage, readMemory } from "@planwerk/workflows/patterns";
import { localConfig } from "../../config/load.js";
import type { FormatFlag } from "../../flags/format.js";
import type { WikiFlags } from "../../flags/knowledge.js";
import { namedRepository } from "../../github.js";
import type { Invocation } from "../../invocation.js";
import { knowledgeOptions } from "../../knowledge.js";
import { printResult } from "../../result.js";

export async function run(invocation: Invocation<WikiFlags & FormatFlag>): Promise<void> {
  const { args, flags, env, signal, progress } = invocation;
  // A repository always has a slash and a page never has, so a lone argument can be either.
  const [named, page] = args.length === 1 && !args[0]?.includes("/") ? [undefined, args[0]] : args;
  const repository = named === undefined ? undefined : await namedRepository(invocation, named);
  const options = await knowledgeOptions(invocation, { config: await localConfig(invocation), repository });
  const wiki = await readMemory(options, { env, signal });
  for (const message of wiki?.warnings ?? []) progress.onEvent({ type: "warning", message });

  if (page !== undefined) {
    const found = findMemoryPage(wiki, page);
    return printResult(invocation, found, () => found.text);
  }
  const { repository: name = null, commit = null, memory = [] } = wiki ?? {};
  if (memory.length === 0 && flags.format !== "json") return;
  const index = { repository: name, commit, pages: memory.map(({ text: _, ...line }) => line) };
  printResult(invocation, index, () => {
    const { text } = renderMemoryIndex(memory, Number.POSITIVE_INFINITY);
    return `Project memory of ${name}.wiki @ ${commit?.slice(0, 12)}\n\n${text}`;
  });
}
