import type { Caller } from "../caller.js";
import type { Budget } from "../rate-limits.js";
import type { Pull } from "../state/pull.js";
import type { World } from "../state/world.js";

export interface Context {
  world: World;
  caller: Caller;
  budget: Budget;
  size: { nodes: number; cost: number };
  /** Whether this request is told `UNKNOWN` about a pull request, so that all its fields agree. */
  computing: Map<Pull, boolean>;
}

// biome-ignore lint/suspicious/noExplicitAny: the schema has checked them, and each field has its own.
export type Args = Record<string, any>;

/**
 * The resolvers of one type. A field without one is read from the property of the same name.
 * A connection's resolver returns the whole list, and paging is applied to it.
 */
export type Fields<Source> = Record<string, (source: Source, args: Args, context: Context) => unknown>;
