import { createHash } from "node:crypto";

/** The first hex digits of a text's SHA-256. They are stored in markers, so this can never change. */
export function digest(text: string, digits: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, digits);
}
