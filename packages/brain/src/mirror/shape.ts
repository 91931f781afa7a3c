/* Checks for the mirror's own files. Loading a schema library would add a third to the time of a search. */

export type Check = (value: unknown) => boolean;

export const isText: Check = (value) => typeof value === "string";
export const isFlag: Check = (value) => typeof value === "boolean";
export const isCount: Check = (value) => Number.isSafeInteger(value) && (value as number) >= 0;

export function oneOf(...values: unknown[]): Check {
  return (value) => values.includes(value);
}

export function nullable(check: Check): Check {
  return (value) => value === null || check(value);
}

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

export function record<T>(checks: Record<keyof T, Check>): (value: unknown) => value is T {
  const fields = Object.entries<Check>(checks);
  return (value): value is T =>
    typeof value === "object" && value !== null && fields.every(([key, check]) => check(Reflect.get(value, key)));
}

/** `undefined` for a text that is missing or no JSON. */
export function jsonIn(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
