import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { addAbortSignal } from "node:stream";
import { buffer } from "node:stream/consumers";
import { messageOf, usageError } from "@planwerk/core";
import type { Invocation } from "./invocation.js";

/** The text of a file that the user named, or of stdin for `-`. Only a byte order mark is dropped. */
export async function readInput({ cwd, signal }: Invocation, path: string): Promise<string> {
  const name = path === "-" ? "Standard input" : path;
  const reading = path === "-" ? buffer(addAbortSignal(signal, process.stdin)) : readFile(resolve(cwd, path));
  const bytes = await reading.catch((error) => {
    throw usageError("cli.unreadable-file", `${name} cannot be read: ${messageOf(error)}`, "Check the path.", error);
  });
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw usageError("cli.not-text", `${name} is not UTF-8 text.`, "Save it as UTF-8.");
  }
  return new TextDecoder().decode(bytes);
}
