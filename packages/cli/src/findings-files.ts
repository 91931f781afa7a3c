import { realpath } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { text as readStream } from "node:stream/consumers";
import { messageOf, usageError } from "@planwerk/core";
import { readText } from "@planwerk/core/fs";
import { HygieneError, type Pass } from "@planwerk/hygiene";
import { readPass } from "@planwerk/hygiene/report";

const STDIN = "-";

export interface FindingsFiles {
  /** One per file, named as it was typed. */
  passes: Pass[];
  /** Globs for the files themselves. Saved inside the checkout, they would count as part of the change. */
  ignore: string[];
}

/** Reads files of findings in planwerk JSON, SARIF or rdjson. `root` is the checkout that their paths lie in. */
export async function readFindingsFiles(names: readonly string[], cwd: string, root: string): Promise<FindingsFiles> {
  const result: FindingsFiles = { passes: [], ignore: [] };
  // A file that is named twice must not confirm its own findings.
  const seen = new Set<string>();
  for (const name of names) {
    try {
      const path = name === STDIN ? name : await realpath(resolve(cwd, name)).catch(() => resolve(cwd, name));
      if (seen.has(path)) continue;
      seen.add(path);
      const text = await (name === STDIN ? readStream(process.stdin) : readText(path));
      result.passes.push(readPass(name === STDIN ? "stdin" : name, text, { root }));
      const inCheckout = relative(root, path).split(sep).join("/");
      if (name !== STDIN && !inCheckout.startsWith("../"))
        result.ignore.push(`/${inCheckout.replace(/[\\*?[\] ]/g, "\\$&")}`);
    } catch (error) {
      const hint = error instanceof HygieneError ? error.hint : "Check the file's name.";
      throw usageError("cli.bad-findings-file", `Cannot read findings from ${name}: ${messageOf(error)}`, hint, error);
    }
  }
  return result;
}
