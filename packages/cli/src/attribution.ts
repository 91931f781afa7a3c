import type { Attribution } from "@planwerk/github";
import { homepage, version } from "./package.js";

export function attribution(phrase: string, models: readonly string[]): string {
  const name = homepage ? `[planwerk](${homepage})` : "planwerk";
  return `${phrase} ${name} ${version}${models.length > 0 ? ` with Claude:${models.join(", ")}` : ""}`;
}

/** What a footer says about this program. The workflow adds the model. */
export function credit(command?: string): Attribution {
  return { version, url: homepage, command };
}
