import { readFileSync } from "node:fs";
import { unprocessable } from "../errors.js";
import type { Args } from "../graphql/fields.js";

/** Each parameter's type, as `integer`, `string|null` or `=open|closed`. A required one's name ends in `!`. */
export type Parameters = Record<string, string>;

export interface Operation {
  path?: Parameters;
  query?: Parameters;
  body?: Parameters;
  statuses: number[];
}

/** What GitHub's OpenAPI description says of each route here. `scripts/rest-operations.ts` writes it. */
export const operations: Record<string, Operation> = JSON.parse(
  readFileSync(new URL("operations.json", import.meta.url), "utf8"),
).operations;

/** Checks one group of parameters, and turns the text of a path or query into the declared types. */
export function readParameters(route: string, place: "path" | "query" | "body", given: Args): Args {
  const declared = operations[route]?.[place] ?? {};
  for (const name of Object.keys(declared).filter((key) => key.endsWith("!"))) {
    if (!(name.slice(0, -1) in given)) throw unprocessable(`Invalid request. "${name.slice(0, -1)}" wasn't supplied.`);
  }
  const entries = Object.entries(given).map(([name, raw]) => {
    const type = declared[name] ?? declared[`${name}!`];
    // GitHub would ignore it, and the client would never learn of its mistake.
    if (!type) throw new Error(`GitHub's description of ${route} has no ${place} parameter "${name}".`);
    const value =
      place !== "body" && /^(integer|boolean)$/.test(type) && /^(\d+|true|false)$/.test(raw) ? JSON.parse(raw) : raw;
    const fits = type.startsWith("=")
      ? type.slice(1).split("|").includes(value)
      : type.split("|").includes(typeOf(value));
    if (!fits) throw unprocessable(`Invalid request. For '${name}', ${JSON.stringify(value)} is not ${type}.`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}
