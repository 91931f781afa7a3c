import type { Environment } from "@planwerk/core/fs";
import type { Repository } from "@planwerk/git";
import { CONFIG_FILE } from "../change/definitions.js";
import type { Caveat } from "../result.js";
import { checkEnvironment } from "./environment.js";

export interface CredentialOptions {
  /**
   * Whether checks see the whole environment, or only variables that are known to be harmless. By default it is
   * withheld when a commit of the change has another author than git's `user.email`.
   */
  credentials?: "keep" | "withhold" | undefined;
  /** Variables that checks get even so. */
  passEnv?: readonly string[] | undefined;
}

export async function environmentFor(
  repository: Repository,
  { baseCommit: base, head }: { baseCommit: string; head: string },
  { credentials, passEnv }: CredentialOptions,
): Promise<{ env: Environment; caveats: Caveat[] }> {
  const env = repository.options.env ?? process.env;
  if (credentials) return { env: checkEnvironment(env, credentials === "withhold", passEnv), caveats: [] };
  const stranger = base === head ? undefined : await otherAuthor(repository, `${base}..${head}`);
  if (stranger === undefined) return { env: checkEnvironment(env, false), caveats: [] };
  // The list of variables to pass may come from the config file, which the stranger may have written.
  const ownConfig = (await repository.attempt(["diff", "--quiet", base, head, "--", CONFIG_FILE])).ok;
  const message = `The checks ran without credentials, because the change has commits by ${stranger}.`;
  return { env: checkEnvironment(env, true, ownConfig ? passEnv : []), caveats: [{ kind: "credentials", message }] };
}

async function otherAuthor(repository: Repository, range: string): Promise<string | undefined> {
  const [authors, identity] = await Promise.all([
    repository.run(["log", "--no-show-signature", "--format=<%ae>", range, "--"]),
    repository.attempt(["var", "GIT_AUTHOR_IDENT"]),
  ]);
  const me = /<.*>/.exec(identity.stdout)?.[0].toLowerCase();
  return authors.match(/.+/g)?.find((author) => author.toLowerCase() !== me);
}
