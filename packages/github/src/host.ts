import { usageError } from "@planwerk/core";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where one GitHub answers. No address ends in a slash. */
export interface Endpoints {
  host: string;
  serverUrl: string;
  apiUrl: string;
  graphqlUrl: string;
}

const PUBLIC_HOST = "github.com";

/** The host that `owner/repo` means. */
export function defaultHost(env: Environment): string {
  return addressIn(env, "GH_HOST")?.host ?? configuredHost(env) ?? PUBLIC_HOST;
}

/** The host that the `GITHUB_*_URL` variables describe, as Actions sets them. */
export function configuredHost(env: Environment): string | undefined {
  return configuredServer(env)?.host;
}

export function canonicalHost(host: string): string {
  return host.toLowerCase().replace(/^(www|ssh)\.(?=github\.com$)/, "");
}

/** Whether GitHub itself runs the host, as opposed to an Enterprise Server. */
export function isCloud(host: string): boolean {
  return host === PUBLIC_HOST || host.endsWith(".ghe.com");
}

export function endpointsOf(host: string, env: Environment): Endpoints {
  const server = configuredServer(env);
  const overrides = host === (server?.host ?? defaultHost(env)) ? env : {};
  const serverUrl = server?.host === host ? server.url : `https://${host}`;
  const apiUrl =
    addressIn(overrides, "GITHUB_API_URL")?.url ?? (isCloud(host) ? `https://api.${host}` : `${serverUrl}/api/v3`);
  const graphqlUrl = addressIn(overrides, "GITHUB_GRAPHQL_URL")?.url ?? `${apiUrl.replace(/\/v3$/, "")}/graphql`;
  return { host, serverUrl, apiUrl, graphqlUrl };
}

interface Address {
  host: string;
  url: string;
}

function configuredServer(env: Environment): Address | undefined {
  const api = addressIn(env, "GITHUB_API_URL");
  const implied = api?.url.endsWith("/api/v3") ? { ...api, url: api.url.slice(0, -"/api/v3".length) } : undefined;
  return addressIn(env, "GITHUB_SERVER_URL") ?? implied;
}

function addressIn(env: Environment, name: string): Address | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  const address = value.includes("://") ? value : `https://${value}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    throw usageError("github.bad-host", `${name} is not a web address.`, `Correct or unset ${name}.`);
  }
  const { host, origin, pathname } = new URL(address);
  return { host: canonicalHost(host), url: origin + pathname.replace(/\/$/, "") };
}
