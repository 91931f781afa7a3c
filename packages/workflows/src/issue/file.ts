import { digest } from "@planwerk/core/fs";
import { withoutFooter } from "@planwerk/github";

/** An issue or pull request as one Markdown file: `# Title`, then the body. */
export interface TitledText {
  title?: string;
  body: string;
}

export function readTitled(file: string): TitledText {
  const text = file.trim();
  const [line = "", title] = /^# +(\S(?:.*\S)?).*/.exec(text) ?? [];
  return { title, body: bare(text.slice(line.length)) };
}

export function writeTitled({ title, body }: Required<TitledText>): string {
  return `# ${title}\n\n${bare(body)}\n`;
}

/** Changes with any edit, a ticked box included. An update names the version that it replaces. */
export function issueVersion({ title, body }: Required<TitledText>): string {
  return digest(`${title}\n${body}`).slice(0, 12);
}

function bare(body: string): string {
  return withoutFooter(body.replace(/\r\n?/g, "\n")).trim();
}
