import { canonicalHost, defaultHost, type Environment, endpointsOf } from "./host.js";
import { findToken } from "./token.js";

export interface GitServer {
  url: string;
  /** Looks the token up once, when first asked. `undefined` without one, since public repositories need none. */
  token(): Promise<string | undefined>;
}

/** A GitHub host, for a caller that only fetches from it with git. */
export function gitServer({ host, env = process.env }: { host?: string; env?: Environment } = {}): GitServer {
  const name = canonicalHost(host ?? defaultHost(env));
  let token: Promise<string | undefined> | undefined;
  return {
    url: endpointsOf(name, env).serverUrl,
    token() {
      token ??= findToken(name, env).catch((error) => {
        if (error.code === "github.no-token") return undefined;
        throw error;
      });
      return token;
    },
  };
}
