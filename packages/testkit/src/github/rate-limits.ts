import type { Caller } from "./caller.js";
import { json, type Reply, type Request } from "./exchange.js";

const minute = 60_000;
const hour = 60 * minute;

export interface Budget {
  limit: number;
  used: number;
  resetAt: number;
}

/** The hourly limits, and the secondary ones on creating content. */
export class RateLimits {
  private readonly budgets = new Map<string, Budget>();
  private readonly creations = new Map<Caller, number[]>();

  budget(caller: Caller, api: Request["api"], now: number): Budget {
    const key = `${caller.login} ${api}`;
    const known = this.budgets.get(key);
    const fresh = { limit: caller.kind === "actions" ? 1000 : 5000, used: 0, resetAt: now + hour };
    const budget = known && known.resetAt > now ? known : fresh;
    this.budgets.set(key, budget);
    return budget;
  }

  /** Counts the request, or returns the answer that refuses it. */
  charge(caller: Caller, request: Request): Reply | undefined {
    const budget = this.budget(caller, request.api, request.at);
    if (budget.used >= budget.limit) return primaryLimit(request, budget);
    if (request.isWrite && /^(add|create|POST )/.test(request.operation)) {
      const earlier = this.creations.get(caller) ?? [];
      const freeAt = Math.max((earlier.at(-80) ?? -Infinity) + minute, (earlier.at(-500) ?? -Infinity) + hour);
      if (freeAt > request.at) return secondaryLimit(Math.ceil((freeAt - request.at) / 1000));
      this.creations.set(caller, [...earlier.slice(-499), request.at]);
    }
    budget.used = Math.min(budget.limit, budget.used + request.cost);
    return undefined;
  }
}

export function limitHeaders({ api }: Request, { limit, used, resetAt }: Budget): Record<string, string> {
  return {
    "x-ratelimit-limit": String(limit),
    "x-ratelimit-used": String(used),
    "x-ratelimit-remaining": String(limit - used),
    "x-ratelimit-reset": String(Math.ceil(resetAt / 1000)),
    "x-ratelimit-resource": api === "graphql" ? "graphql" : "core",
  };
}

/** GraphQL reports this limit with status 200. */
export function primaryLimit(request: Request, budget: Budget): Reply {
  const message = "API rate limit exceeded for this token.";
  const headers = limitHeaders(request, budget);
  if (request.api !== "graphql") return json(403, { message }, headers);
  return json(200, { errors: [{ type: "RATE_LIMITED", message }] }, headers);
}

export function secondaryLimit(seconds: number): Reply {
  const message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
  return json(403, { message }, { "retry-after": String(seconds) });
}
