import type { Block, Item, ItemFacts } from "./item.js";

const FORMAT = 1;
const MARKER = /^<!-- planwerk-agent:mirror (\S+) (\{.*\}) -->$/;
const FACTS = [
  "kind",
  "number",
  "title",
  "url",
  "state",
  "state_reason",
  "author",
  "author_is_bot",
  "labels",
  "created_at",
  "updated_at",
  "closed_at",
  "closes",
  "merge_commit",
  "closer_pull",
  "closer_commit",
] as const satisfies (keyof ItemFacts)[];

/** Front matter, a heading and blocks. Each marker counts the lines of its text, so no text can open or end a block. */
export function renderItem(item: Item): string {
  const facts = FACTS.map((key) => `${key}: ${inertJson(item[key])}\n`).join("");
  const blocks = item.blocks.map(({ kind, text, ...fields }) => {
    const lines = text.split("\n").length;
    return `\n<!-- planwerk-agent:mirror ${kind} ${inertJson({ ...fields, lines })} -->\n${text}\n`;
  });
  return `---\nformat: ${FORMAT}\n${facts}---\n\n# ${item.title.replace(/\s+/g, " ")}\n${blocks.join("")}`;
}

/** Returns `undefined` for anything but a whole file of this format. */
export function parseItem(content: string): Item | undefined {
  const lines = content.split("\n");
  if (lines[1] !== `format: ${FORMAT}`) return undefined;
  try {
    const facts = FACTS.map((key, row) => [key, JSON.parse(lines[row + 2]?.slice(key.length + 1) ?? "")]);
    const blocks: Block[] = [];
    // The first marker follows two rules, the format, the heading and two blank lines.
    let row = FACTS.length + 6;
    while (row < lines.length) {
      const [, kind, json = ""] = MARKER.exec(lines[row] ?? "") ?? [];
      const { lines: count, ...fields } = JSON.parse(json);
      if (!Number.isInteger(count) || count < 1) return undefined;
      blocks.push({ kind, ...fields, text: lines.slice(row + 1, row + 1 + count).join("\n") });
      row += count + 2;
    }
    return row === lines.length ? { ...Object.fromEntries(facts), blocks } : undefined;
  } catch {
    return undefined;
  }
}

/** One line of JSON that is also valid YAML and cannot end an HTML comment. */
function inertJson(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[<>&\u007f-\u009f\u2028\u2029]/g, escaped);
}
