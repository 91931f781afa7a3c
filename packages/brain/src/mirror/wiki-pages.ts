import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { redact } from "@planwerk/core";
import { unlessMissing, WIKI_FOLDER } from "./layout.js";

export interface MirroredPage {
  /** Relative to the mirror's directory. */
  file: string;
  /** Why it is not searched. */
  unfit?: string;
}

export const PAGE_ENDING = /\.(?:md|markdown|mediawiki|wiki|rst|adoc|asciidoc|org|textile|rdoc|creole|pod|txt)$/i;

const MAX_MEGABYTES = 4;

/** Symbolic links are passed over: anyone who edits the wiki could point one at a file of this machine. */
export function listPages(mirror: string, folder: string = WIKI_FOLDER): MirroredPage[] {
  const children = unlessMissing(() => readdirSync(join(mirror, folder), { withFileTypes: true })) ?? [];
  return children.flatMap((child) => {
    const file = `${folder}/${child.name}`;
    if (child.name.startsWith(".")) return [];
    if (child.isDirectory()) return listPages(mirror, file);
    return child.isFile() && PAGE_ENDING.test(file) ? [{ file, unfit: whyUnfit(mirror, file) }] : [];
  });
}

function whyUnfit(mirror: string, file: string): string | undefined {
  // A hit's id is its file's name, and a redacted id would show nothing.
  if (redact(file) !== file) return "its name looks like a secret";
  const size = statSync(join(mirror, file), { throwIfNoEntry: false })?.size ?? 0;
  return size > MAX_MEGABYTES * 1_000_000 ? `it is larger than ${MAX_MEGABYTES} MB` : undefined;
}
