import type { Nodes } from "mdast";
import { parseMarkdown, spanOf, walk } from "../markdown.js";
import { type ItemRef, type RepoRef, sameItem } from "../reference.js";

export interface DefuseOptions {
  /** The repository that the text lands in, which is where a bare `#12` points. */
  repository?: RepoRef | undefined;
  /** References to these stay links. A closing keyword before one still closes nothing. */
  references?: readonly ItemRef[] | undefined;
}

/**
 * Makes a model's Markdown show as written and do nothing: it pings nobody, links to and closes no issue, loads no
 * image, and holds no HTML and so no marker. Code is left alone. Defusing twice changes nothing more.
 */
export function defuse(markdown: string, options: DefuseOptions = {}): string {
  // Every `<` outside code is about to be escaped, so the text is read as it will be read then.
  const tree = parseMarkdown(markdown, ["htmlFlow", "htmlText", "definition", "labelEnd"]);
  let defused = "";
  let position = 0;
  let last: Nodes = tree;
  for (const node of walk(tree)) {
    if (!("children" in node) || node.type === "link") last = node;
    if (node.type !== "code" && node.type !== "inlineCode" && node.type !== "link") continue;
    const { start, end } = spanOf(node);
    const next = node.type === "link" ? markdown.slice(start, end) : "";
    defused += defuseProse(markdown.slice(position, start), next, options) + markdown.slice(start, end);
    position = end;
  }
  defused += defuseProse(markdown.slice(position), "", options);
  return last === tree.children.at(-1) ? defused + missingFence(markdown, last) : defused;
}

/** For a title, which is plain text. */
export function defuseTitle(title: string): string {
  return title.replace(MENTION, "$&\u200B").replace(CLOSING, "$&\u200B");
}

/** What closes the text's last block if it is an open fence, which would swallow whatever is posted after it. */
export function missingFence(markdown: string, last: Nodes): string {
  if (last.type !== "code") return "";
  const source = markdown.slice(spanOf(last).start, spanOf(last).end);
  const fence = /^(`{3,}|~{3,})/.exec(source)?.[0];
  if (!fence || new RegExp(`[\r\n] {0,3}${fence}+[ \t]*$`).test(source)) return "";
  return markdown.endsWith("\n") ? fence : `\n${fence}`;
}

/** A zero-width space. It is invisible, and unlike backticks it works in any context. */
const BREAK = "&#8203;";

const MENTION = /(?<![A-Za-z0-9])@(?=[\w\\]|&(?!#8203;))/g;
const CLOSING =
  /(?<![a-z0-9])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[\s:*_~[<\\]{1,20}(?:(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d|GH-\d|https?:))/gi;
const REFERENCE =
  /(?:(?<![\w./-])([\w.-]{1,100})\/([\w.-]{1,100}))?(?<!&)#(\d+|(?=&(?!#8203;)))|(?<![a-z0-9])GH-(?=\d)/gi;
/** `@` and `#` spelled as entities, which GitHub decodes before it looks for mentions and references. */
const DISGUISE = /&(?=commat;|num;|#0*(?:35|64);|#x0*(?:23|40);)/gi;
const ADDRESS = /((?<![^\s(*_~])https?:\/\/[^\s<>()[\]`*]+)/i;

/** `next` is the autolink that follows, which a closing keyword could act on. */
function defuseProse(prose: string, next: string, { repository, references = [] }: DefuseOptions): string {
  const isKnown = (owner = repository?.owner, repo = repository?.repo, number = "") =>
    references.some(
      (item) => owner && repo && sameItem(item, { host: item.host, owner, repo, number: Number(number) }),
    );
  const defuseWords = (words: string) =>
    words
      .replace(DISGUISE, "&amp;")
      .replace(MENTION, `$&${BREAK}`)
      .replace(REFERENCE, (match, owner, repo, number) =>
        isKnown(owner, repo, number) ? match : match.replace(/#|-$/, `$&${BREAK}`),
      );
  const unclosing = (prose + next).replace(CLOSING, (keyword, at) => (at < prose.length ? keyword + BREAK : keyword));
  return unclosing
    .slice(0, unclosing.length - next.length)
    .split(ADDRESS)
    .map((piece, index) => (index % 2 ? piece : defuseWords(piece)))
    .join("")
    .replace(/\\[\s\S]|<|!\[/g, (match) => ({ "<": "&lt;", "![": "!\\[" })[match] ?? match);
}
