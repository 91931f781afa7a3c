import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { redact, usageError } from "@planwerk/core";
import type { Environment } from "@planwerk/core/fs";
import type { GitAuth } from "@planwerk/git";

export interface RemoteSource {
  /** Never holds a credential. */
  url: string;
  ref?: string;
  folder: string;
  /** The credential that the address held. */
  auth?: GitAuth;
}

const FORMS = "Write a directory, github:OWNER/REPO[/FOLDER][@REF] or git+https://HOST/PATH[#REF[:FOLDER]].";

/** Reads the address of a remote source. Resolves to `undefined` for a path. */
export function parseRemoteSource(address: string, serverUrl: string): RemoteSource | undefined {
  if (!/^(?:github:|git@|[a-z][a-z+]+:\/\/)/i.test(address)) return undefined;

  const github = /^github:([\w.-]+\/[\w.-]+?)(?:\.git)?(?:\/([^@]*))?(?:@(.+))?$/i.exec(address);
  if (github) return { url: `${serverUrl}/${github[1]}.git`, ref: github[3], folder: folderOf(github[2]) };

  const [, location = "", ref, folder] = /^git\+(https?:\/\/[^#]+)(?:#([^:]*)(?::(.*))?)?$/i.exec(address) ?? [];
  if (!URL.canParse(location)) {
    throw usageError("patterns.bad-source", `${sourceLabel(address)} is no pattern source.`, FORMS);
  }
  const parsed = new URL(location);
  const [user = "", password] = [parsed.username, parsed.password].map((part) => unescapeUrl(part));
  const url = `${parsed.origin}${parsed.pathname}`;
  const auth = password ? { url, user, token: password } : { url, token: user };
  return { url, ref: ref || undefined, folder: folderOf(folder), auth: auth.token ? auth : undefined };
}

/** An address as reports show it: as typed, without any credential. */
export function sourceLabel(address: string): string {
  return redact(address.replace(/:\/\/[^/]*@/, "://"));
}

export function expandVariables(address: string, env: Environment): string {
  return address.replace(/\$\{(\w+)\}/g, (_, name: string, position: number) => {
    const value = env[name];
    if (!value) {
      const message = `${sourceLabel(address)} needs the variable ${name}, which is not set.`;
      throw usageError("patterns.unset-variable", message, `Set ${name}, or take it out of the source.`);
    }
    // A token may hold characters that mean something in an address.
    return position < (/^[^/]+\/\/[^/]*@/.exec(address)?.[0].length ?? 0) ? encodeURIComponent(value) : value;
  });
}

function folderOf(typed = ""): string {
  return posix.join("/", typed, "/").slice(1, -1);
}
