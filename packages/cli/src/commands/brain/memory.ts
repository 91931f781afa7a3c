import { printable } from "@planwerk/core";
import { renderMemoryIndex } from "@planwerk/patterns";
import { findMemoryPage, readMemory } from "@planwerk/workflows/patterns";
import { localConfig } from "../../config/load.js";
import type { WikiFlags } from "../../flags/knowledge.js";
import { namedRepository } from "../../github.js";
import type { Invocation } from "../../invocation.js";
import { knowledgeOptions } from "../../knowledge.js";

export async function run(invocation: Invocation<WikiFlags>): Promise<void> {
  const { args, env, signal, progress, print } = invocation;
  // A repository always has a slash and a page never has, so a lone argument can be either.
  const [named, page] = args.length === 1 && !args[0]?.includes("/") ? [undefined, args[0]] : args;
  const repository = named === undefined ? undefined : await namedRepository(invocation, named);
  const options = await knowledgeOptions(invocation, { config: await localConfig(invocation), repository });
  const wiki = await readMemory(options, { env, signal });
  for (const message of wiki?.warnings ?? []) progress.onEvent({ type: "warning", message });

  if (page !== undefined) print(printable(findMemoryPage(wiki, page).text));
  else if (wiki && wiki.memory.length > 0) {
    const header = `Project memory of ${wiki.repository}.wiki @ ${wiki.commit?.slice(0, 12)}`;
    print(printable(`${header}\n\n${renderMemoryIndex(wiki.memory, Number.POSITIVE_INFINITY).text}`));
  }
}
