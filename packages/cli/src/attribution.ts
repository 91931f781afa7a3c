import { type Attribution, attribution as describe } from "@planwerk/github";
import { homepage, version } from "./package.js";

export function attribution(phrase: string, models: readonly string[]): string {
  return `${phrase} ${describe({ version, url: homepage, model: models.join(", ") || null })}`;
}

/** What a footer says about this program. The workflow adds the model. */
export function credit(command?: string): Attribution {
  return { version, url: homepage, command };
}
