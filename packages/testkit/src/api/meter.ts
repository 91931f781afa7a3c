import { createHash } from "node:crypto";
import { inCacheOrder, type RequestBody } from "./request.js";

/** A request's input in bytes, by what the cache did with it. */
export interface InputBytes {
  read: number;
  written: number;
  plain: number;
}

export interface Meter {
  /** Prices a request as it arrives. Its prefixes become readable when `publish` is called. */
  measure(body: RequestBody): InputBytes & { publish(): void };
}

/** Models prefix caching: a request reads the longest published prefix, and writes from there up to its last mark. */
export function createMeter(): Meter {
  const readable = new Set<string>();
  return {
    measure(body) {
      const prefixes = prefixesOf(body);
      const marked = prefixes.filter((prefix) => prefix.marked);
      const cacheable = marked.at(-1)?.bytes ?? 0;
      const read = prefixes.findLast(({ key, bytes }) => bytes <= cacheable && readable.has(key))?.bytes ?? 0;
      return {
        read,
        written: cacheable - read,
        plain: (prefixes.at(-1)?.bytes ?? 0) - cacheable,
        publish() {
          for (const { key } of marked) readable.add(key);
        },
      };
    },
  };
}

/** What the input costs, in kilobytes of 1,000 bytes at the plain price. */
export function pricedKb({ read, written, plain }: InputBytes): number {
  return (0.1 * read + 1.25 * written + plain) / 1000;
}

function prefixesOf(body: RequestBody): { key: string; bytes: number; marked: boolean }[] {
  // Models and efforts do not share cache entries.
  const hash = createHash("sha256").update(`${body.model} ${body.output_config?.effort}`);
  let bytes = 0;
  return inCacheOrder(body).map(({ cache_control, ...block }) => {
    const json = JSON.stringify(block);
    bytes += Buffer.byteLength(json);
    return { key: hash.update(json).copy().digest("hex"), bytes, marked: Boolean(cache_control) };
  });
}
