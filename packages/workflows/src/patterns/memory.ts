import { usageError } from "@planwerk/core";
import type { MemoryPage, Wiki } from "@planwerk/patterns";
import { type KnowledgeOptions, loadWiki } from "../stages/knowledge.js";
import type { Surroundings } from "../stages/services.js";

/** A skill passes a page's name back on a command line, where any other character could mean something. */
const SAFE_NAME = /^[A-Za-z0-9][\w.-]*$/;

/** The wiki with the memory pages that a skill may ask for, or `undefined` when the wiki is off. */
export async function readMemory(
  options: KnowledgeOptions,
  surroundings: Surroundings = {},
): Promise<Wiki | undefined> {
  const wiki = await loadWiki(options, surroundings);
  if (!wiki) return undefined;
  const memory = wiki.memory.filter(({ file }) => SAFE_NAME.test(file));
  const hidden = wiki.memory.length - memory.length;
  const warning = `Memory pages left out: ${hidden}. A name may hold only letters, digits, ".", "_" and "-".`;
  return { ...wiki, memory, warnings: hidden > 0 ? [...wiki.warnings, warning] : wiki.warnings };
}

export function findMemoryPage(wiki: Wiki | undefined, name: string): MemoryPage {
  if (!wiki) throw usageError("wiki.off", "The wiki is off, so there is no memory to read.", "Add --wiki.");
  const page = wiki.memory.find(({ file }) => file === name || file === `${name}.md`);
  if (page) return page;
  const message = `The memory of ${wiki.repository} has no page ${JSON.stringify(name)}.`;
  throw usageError("wiki.no-page", message, "Leave the page out to see the index.");
}
