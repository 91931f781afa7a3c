import { json, type Reply, type Request } from "./exchange.js";
import { primaryLimit, secondaryLimit } from "./rate-limits.js";

export type FaultKind =
  /** 502, and nothing was done. */
  | "502-before"
  /** 502, although the request was carried out. */
  | "502-after"
  /** The request is carried out, and then the connection closes with no answer. */
  | "drop-after"
  /** The hourly limit is spent. It resets after `seconds`. */
  | "primary-limit"
  /** 403 with `retry-after`. */
  | "secondary-limit"
  /** 504, as for a query that runs past ten seconds. Aim it with `on: (request) => request.nodes > 1000`. */
  | "timeout"
  /** The GraphQL `field` fails once, so the answer holds data and an error. */
  | "partial";

export interface FaultOptions {
  /** Which requests count: an `operation`, or a test. Default: all of GraphQL and REST. */
  on?: string | RegExp | ((request: Request) => boolean);
  /** Strike at this one of them, counted from 1 and from now. Default: 1. */
  nth?: number;
  /** How many in a row. Default: 1. */
  times?: number;
  /** The wait that a rate limit asks for. Default: 1. */
  seconds?: number;
  field?: string;
}

export class Fault {
  /** The requests that it hit. */
  readonly struck: Request[] = [];
  private seen = 0;

  constructor(
    private readonly kind: FaultKind,
    private readonly options: FaultOptions,
  ) {}

  /** Counts the request, and says whether its turn has come. */
  isDue(request: Request): boolean {
    const { nth = 1, times = 1 } = this.options;
    return this.matches(request) && ++this.seen >= nth && this.struck.length < times;
  }

  async strike(request: Request, run: (partial?: string) => Promise<Reply>): Promise<Reply> {
    const { seconds = 1, field = "nodes" } = this.options;
    const badGateway = { status: 502, headers: { "content-type": "text/html" }, body: "<h1>502 Bad Gateway</h1>" };
    this.struck.push(request);
    switch (this.kind) {
      case "502-before":
        return badGateway;
      case "502-after":
        return run().then(() => badGateway);
      case "drop-after":
        return run().then(() => ({ status: 0 }));
      case "primary-limit":
        return primaryLimit(request, { limit: 5000, used: 5000, resetAt: request.at + seconds * 1000 });
      case "secondary-limit":
        return secondaryLimit(seconds);
      case "timeout":
        return json(504, { message: "We couldn't respond to your request in time." });
      case "partial":
        return run(field);
    }
  }

  private matches(request: Request): boolean {
    const { on } = this.options;
    if (on === undefined) return request.api === "graphql" || request.api === "rest";
    if (typeof on === "function") return on(request);
    return typeof on === "string" ? request.operation === on : on.test(request.operation);
  }
}
