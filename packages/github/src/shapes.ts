import * as z from "zod";
import type { RepoRef } from "./reference.js";

export interface Actor {
  /** Spelled as in REST: `app[bot]` for an app, `ghost` for a deleted account. */
  login: string;
  isBot: boolean;
}

export const GHOST = "ghost";

export const ACTOR = "{ __typename login }";
export const ActorNode = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((node): Actor => {
    if (!node) return { login: GHOST, isBot: false };
    const isBot = node.__typename === "Bot";
    return { login: isBot && !node.login.endsWith("[bot]") ? `${node.login}[bot]` : node.login, isBot };
  });

export const REPOSITORY = "{ nameWithOwner }";
export const RepositoryNode = z.object({ nameWithOwner: z.string() });

export function repoOf(host: string, { nameWithOwner }: z.output<typeof RepositoryNode>): RepoRef {
  const [owner = "", repo = ""] = nameWithOwner.split("/");
  return { host, owner, repo };
}

/** A GraphQL enum, in the lower case that REST uses. */
export function lowered<const Values extends readonly [string, ...string[]]>(...values: Values) {
  return z.string().toLowerCase().pipe(z.enum(values));
}
