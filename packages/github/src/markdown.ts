import { PlanwerkError } from "@planwerk/core";
import { Parser } from "commonmark";

/** The most characters that are split or defused: about 60 comments. */
export const TEXT_LIMIT = 4_000_000;

export interface Block {
  type: "paragraph" | "heading" | "code_block" | "html_block" | "list" | "item" | "block_quote" | "thematic_break";
  /** 0 for a block that no list or quote holds. */
  depth: number;
  /** Of a heading. */
  level: number;
  /** Where the block's first line starts, before any list or quote marks. */
  lineStart: number;
  start: number;
  /** Where its last line ends. */
  end: number;
  /** The backticks or tildes that open a fenced block. */
  fence: string | undefined;
  children: Block[];
}

/** The blocks of a text, nested ones too, in its order. Without `html`, a line that starts with a tag is prose. */
export function parseBlocks(text: string, { html = true } = {}): Block[] {
  // Stand-ins keep every offset. Link definitions would move the starts of paragraphs, and to the parser's regular
  // expressions the Unicode separators are line ends.
  const masked = text.replace(/^\uFEFF/, " ").replace(html ? /[[\u2028\u2029]/g : /[[<\u2028\u2029]/g, "x");
  // Inline content has no positions in this parser, and is most of its work.
  const walker = Object.assign(new Parser(), { processInlines() {} })
    .parse(masked)
    .walker();
  const lines = linesOf(text);

  const blocks: Block[] = [];
  const open: Block[] = [];
  for (let step = walker.next(); step; step = walker.next()) {
    const { type, level, info, sourcepos, isContainer } = step.node;
    if (!step.entering) open.pop();
    if (!step.entering || type === "document") continue;
    const [[firstLine, column], [lastLine]] = sourcepos;
    const lineStart = lines.starts[firstLine - 1] ?? 0;
    const start = lineStart + column - 1;
    const end = lines.ends[lastLine - 1] ?? text.length;
    const fence = info === null ? undefined : /^(?:`+|~+)/.exec(text.slice(start, end))?.[0];
    const block = { type, depth: open.length, level, lineStart, start, end, fence, children: [] } as Block;
    blocks.push(block);
    open.at(-1)?.children.push(block);
    if (isContainer) open.push(block);
  }
  return blocks;
}

/** The blocks that no list or quote holds. */
export function topBlocks(text: string): Block[] {
  return parseBlocks(text).filter(isTopLevel);
}

export function isTopLevel({ depth }: Block): boolean {
  return depth === 0;
}

export function isHiddenComment(text: string, { type, start, end }: Block): boolean {
  return type === "html_block" && text.slice(start, end).trimStart().startsWith("<!--");
}

/** The HTML comments that stand as blocks of their own. One that is quoted, fenced or inside a sentence is only text. */
export function markersIn(text: string): { text: string; start: number; end: number }[] {
  if (!text.includes("<!--")) return [];
  return topBlocks(text)
    .filter((block) => isHiddenComment(text, block))
    .map(({ start, end }) => ({ text: text.slice(start, end).trimEnd(), start, end }));
}

export function refuseTooLong({ length }: string): void {
  if (length <= TEXT_LIMIT) return;
  const [size, limit] = [length, TEXT_LIMIT].map((count) => count.toLocaleString("en"));
  throw new PlanwerkError("github.too-long", `A text of ${size} characters is over the limit of ${limit} for a post.`, {
    hint: "None of it was posted. Shorten it, or keep it in a file and link to that.",
  });
}

function linesOf(text: string): { starts: number[]; ends: number[] } {
  const [starts, ends]: [number[], number[]] = [[0], []];
  for (const { 0: ending, index } of text.matchAll(/\r\n?|\n/g)) {
    ends.push(index);
    starts.push(index + ending.length);
  }
  return { starts, ends };
}
