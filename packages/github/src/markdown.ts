import type { Nodes, Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

/** Emphasis never decides what is code or HTML, and it is the part of CommonMark that can take quadratic time. */
const UNNEEDED = ["attention"];
export const LINKS = ["labelStartImage", "labelStartLink", "labelEnd"];

/** Parses Markdown with some constructs read as plain text. Offsets count in `text`. */
export function parseMarkdown(text: string, without: readonly string[] = []): Root {
  // The parser skips a byte order mark and then counts from after it.
  const counted = text.replace(/^\uFEFF/, " ");
  return fromMarkdown(counted, { extensions: [{ disable: { null: [...UNNEEDED, ...without] } }] });
}

export function parseBlocks(text: string): Root {
  return parseMarkdown(text, [...LINKS, "autolink", "codeText", "htmlText", "characterEscape", "characterReference"]);
}

export function spanOf(node: Nodes): { start: number; end: number } {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}

/** The nodes of a tree in the order of the text. */
export function* walk(root: Nodes): Generator<Nodes> {
  const waiting = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    yield node;
    if ("children" in node) for (const child of node.children.toReversed()) waiting.push(child);
  }
}

/** The HTML comments that stand as blocks of their own. One that is quoted, fenced or inside a sentence is only text. */
export function markersIn(text: string): { text: string; start: number; end: number }[] {
  if (!text.includes("<!--")) return [];
  return parseBlocks(text).children.flatMap((node) =>
    node.type === "html" && node.value.startsWith("<!--") ? [{ text: node.value.trimEnd(), ...spanOf(node) }] : [],
  );
}
