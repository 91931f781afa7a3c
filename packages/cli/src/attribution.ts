import { homepage, version } from "./package.js";

export function attribution(phrase: string, models: readonly string[]): string {
  const name = homepage ? `[planwerk](${homepage})` : "planwerk";
  return `${phrase} ${name} ${version}${models.length > 0 ? ` with Claude:${models.join(", ")}` : ""}`;
}
