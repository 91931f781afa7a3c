import { type Block, topBlocks, withoutFooter } from "@planwerk/github";
import { SCOPES } from "./render.js";

export interface IssueSection {
  heading: string;
  text: string;
}

export interface ParsedIssue {
  category?: string;
  /** Absent unless it is one of the three. */
  scope?: (typeof SCOPES)[number];
  /** By `##` heading, in order. */
  sections: IssueSection[];
  criteria: Criterion[];
  /** `elaborated` once it has acceptance criteria. */
  depth: "draft" | "elaborated";
  /** The last block quote of the Description, where a draft keeps its author's own instructions. */
  quote?: string;
}

export interface Criterion {
  text: string;
  hasBox: boolean;
}

const HEADER = /^\*\*Category:?\*\*:?([^|]*)\|\s*\*\*Scope:?\*\*:?(.*)$/i;
const CRITERIA_HEADING = /^[^\p{L}]*acceptance criteria\b/iu;
const BOX = /^\[[ x]\]\s+/i;

/** Reads an issue's body, in the house format or as a person typed it. A heading inside a code block is none. */
export function parseIssue(body: string): ParsedIssue {
  const text = withoutFooter(body.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")).trim();
  const blocks = topBlocks(text);
  const [, category, typedScope] = HEADER.exec(text.split("\n", 1)[0] ?? "")?.map((part) => part.trim()) ?? [];
  const scope = SCOPES.find((name) => name.toLowerCase() === typedScope?.toLowerCase());
  const criteria = criteriaIn(blocks, text);
  const depth = criteria.length > 0 ? "elaborated" : "draft";
  const sections = sectionsIn(blocks, text);
  return { category, scope, sections, criteria, depth, quote: quoteIn(sections) };
}

/** The items under "Acceptance Criteria", without their boxes. Criterion `n` is at index `n - 1`. */
export function acceptanceCriteria(body: string): string[] {
  return parseIssue(body).criteria.map(({ text }) => text);
}

function sectionsIn(blocks: readonly Block[], text: string): IssueSection[] {
  const headings = blocks.filter((block) => block.type === "heading" && block.level === 2);
  return headings.map((heading, index) => ({
    heading: titleOf(heading, text)?.title ?? "",
    text: text.slice(heading.end, headings[index + 1]?.start).trim(),
  }));
}

function quoteIn(sections: readonly IssueSection[]): string | undefined {
  const { text = "" } = sections.find(({ heading }) => heading.toLowerCase() === "description") ?? {};
  const quote = text.includes(">") ? topBlocks(text).findLast(({ type }) => type === "block_quote") : undefined;
  return quote && sourceOf(quote, text);
}

function criteriaIn(blocks: readonly Block[], text: string): Criterion[] {
  const criteria: Criterion[] = [];
  let openAt: number | undefined;
  for (const block of blocks) {
    const heading = titleOf(block, text);
    // A label that opens the section, such as "All of these hold:", introduces its list and does not end it.
    const ends = heading && heading.level <= (openAt ?? 0) && (block.type === "heading" || criteria.length > 0);
    if (ends) openAt = undefined;
    if (heading && CRITERIA_HEADING.test(heading.title)) openAt ??= heading.level;
    if (openAt !== undefined && block.type === "list")
      criteria.push(...block.children.flatMap((item) => criteriaOf(item, text)));
  }
  return criteria;
}

/** A nested box is a criterion of its own, and an item without a box above it only names the group. */
function criteriaOf(item: Block, text: string): Criterion[] {
  const isBoxed = ({ children: [first] }: Block): boolean => BOX.test(first ? sourceOf(first, text) : "");
  const boxLists = item.children.filter((child) => child.type === "list").filter((list) => list.children.some(isBoxed));
  const nested = boxLists.flatMap((list) => list.children.flatMap((child) => criteriaOf(child, text)));
  const own = item.children.filter((child) => !boxLists.some((list) => list === child));
  const words = own.map((child) => sourceOf(child, text)).join(" ");
  const criterion = { text: `${words} `.replace(BOX, "").replace(/\n\s*/g, " ").trim(), hasBox: isBoxed(item) };
  return criterion.text && (criterion.hasBox || nested.length === 0) ? [criterion, ...nested] : nested;
}

/** People also head a list with a bold line or one that ends in a colon, which ranks below every real heading. */
function titleOf(block: Block, text: string): { title: string; level: number } | undefined {
  const source = sourceOf(block, text);
  if (block.type === "heading") {
    const isUnderlined = source.includes("\n");
    const title = isUnderlined ? source.slice(0, source.lastIndexOf("\n")) : source.replace(/^#+|\s#+$/g, "");
    return { title: title.trim(), level: block.level };
  }
  const line = source.slice(source.lastIndexOf("\n") + 1).trim();
  const isLabel = /^(?:\*\*[^*]+\*\*:?|.{1,40}:|acceptance criteria)$/i.test(line);
  return block.type === "paragraph" && isLabel ? { title: line, level: 7 } : undefined;
}

function sourceOf({ start, end }: Block, text: string): string {
  return text.slice(start, end).trimEnd();
}
