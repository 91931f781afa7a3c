import type { IncomingHttpHeaders } from "node:http";

/** One request, as `github.requests` lists it and as faults and hooks see it. */
export interface Request {
  api: "graphql" | "rest" | "git" | "download";
  method: string;
  /** With its query string. */
  path: string;
  headers: IncomingHttpHeaders;
  /** GraphQL's root fields (`addComment`), a REST route (`GET /user`), or git's `refs`, `fetch` or `push`. */
  operation: string;
  isWrite: boolean;
  /** The GraphQL document. */
  query?: string;
  /** GraphQL's variables, or REST's parameters from path, query and body. */
  variables: Record<string, unknown>;
  /** How many nodes a GraphQL query asks for. */
  nodes: number;
  /** What it takes from the hourly rate limit. */
  cost: number;
  /** The server's clock when it came. */
  at: number;
  /** Set once it is answered; 0 for a dropped connection. */
  status?: number;
}

export interface Reply {
  /** 0 drops the connection. */
  status: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

/** A request that has been understood and not yet carried out. */
export interface Prepared extends Partial<Pick<Request, "query" | "variables" | "nodes" | "cost">> {
  operation: string;
  isWrite: boolean;
  /** `partial` names a GraphQL field that fails once. */
  run(partial?: string): Reply | Promise<Reply>;
}

export function json(status: number, body: unknown, headers: Record<string, string> = {}): Reply {
  return {
    status,
    headers: { "content-type": "application/json; charset=utf-8", ...headers },
    body: JSON.stringify(body),
  };
}
