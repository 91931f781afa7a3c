import { join } from "node:path";
import { type PlanwerkError, usageError } from "@planwerk/core";
import { ifExists, readText } from "@planwerk/core/fs";
import { findRepository, type TreeReader } from "@planwerk/git";
import type * as z from "zod";
import type { Invocation } from "../invocation.js";
import { Config } from "./schema.js";

const FILE = ".planwerk/config.yaml";
const MAX_KB = 256;

/** The user's own config: the file at the root of the repository that they are in, else in their directory. */
export async function localConfig({ cwd, env, signal }: Invocation): Promise<Config> {
  return configIn((await findRepository(cwd, { env, signal }))?.root ?? cwd);
}

export async function configIn(root: string): Promise<Config> {
  return parseConfig(await ifExists(readText(join(root, FILE))), FILE);
}

/** The config at a pull request's base. Its own copy must not decide how it is judged. */
export async function baseConfig(base: TreeReader): Promise<Config> {
  return parseConfig(await base.read(FILE), `${FILE} on the base branch`);
}

async function parseConfig(text: string | undefined, name: string): Promise<Config> {
  if (!text) return Config.parse({});
  const refuse = (problem: string, hint: string): PlanwerkError => usageError("config.invalid", name + problem, hint);
  if (text.length > MAX_KB * 1024) throw refuse(` is larger than ${MAX_KB} KB.`, "Shorten it.");
  if (text.includes("\0")) throw refuse(" is not UTF-8 text.", "Save it as UTF-8.");
  if (text.trimStart().startsWith("```")) throw refuse(" starts with a Markdown code fence.", "Remove the ``` lines.");

  // The parser is large, and many repositories have no config.
  const { LineCounter, parseDocument } = await import("./yaml.js");
  const lineCounter = new LineCounter();
  // To the parser a lone CR ends no line, so one comment would hide every key. No-break spaces come from web pages.
  const document = parseDocument(text.replace(/\r\n?/g, "\n").replaceAll("\u00A0", " "), {
    lineCounter,
    prettyErrors: false,
  });
  const at = (offset?: number): string => (offset === undefined ? "" : `, line ${lineCounter.linePos(offset).line}`);
  const syntaxHint = "Correct the YAML. A value that starts with * needs quotes.";
  const [syntax] = document.errors;
  if (syntax) throw refuse(`${at(syntax.pos[0])}: ${syntax.message}`, syntaxHint);

  let data: unknown;
  try {
    // A key with no value is the same as no key.
    data = document.toJS({ reviver: (_, value) => value ?? undefined });
  } catch (error) {
    throw refuse(`: ${(error as Error).message}`, syntaxHint);
  }
  const parsed = Config.safeParse(data ?? {});
  if (parsed.success) return parsed.data;

  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const unknown = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const path = [...issue.path, ...unknown];
  const node = document.getIn(path, true) as { range?: number[] } | undefined;
  const problem =
    unknown.length > 0 ? `unknown key "${path.join(".")}"` : `${path.join(".") || "file"}: ${issue.message}`;
  const hint = "Correct or remove it. `planwerk schema config` lists the keys.";
  throw refuse(`${at(node?.range?.[0])}: ${problem}.`, hint);
}
