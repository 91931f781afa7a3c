import type { Caller } from "../caller.js";
import { Refusal, unimplemented } from "../errors.js";
import { json, type Prepared, type Reply, type Request } from "../exchange.js";
import type { Args } from "../graphql/fields.js";
import { watch } from "../unread.js";
import { operations, readParameters } from "./description.js";
import type { Downloads } from "./downloads.js";
import type { Call } from "./route.js";
import { routes } from "./routes.js";

interface RestSite {
  caller: Caller;
  downloads: Downloads;
  /** `/api/v3` on an Enterprise Server. */
  prefix: string;
}

const matchers = Object.entries(routes).map(([route, handler]) => {
  // A ref or branch may hold slashes.
  const groups = route.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${/^(ref|branch)$/.test(name) ? "." : "[^/]"}+)`);
  return { route, handler, pattern: new RegExp(`^${groups}$`) };
});

export function prepareRest(
  site: RestSite,
  request: Pick<Request, "method" | "path" | "headers"> & { body: Args },
): Prepared {
  const { caller, downloads, prefix } = site;
  const url = new URL(request.path, caller.world.url);
  const line = `${request.method} ${url.pathname.slice(prefix.length)}`;
  const match = url.pathname.startsWith(prefix) ? matchers.find(({ pattern }) => pattern.test(line)) : undefined;
  if (!match) throw unimplemented(`the route ${request.method} ${url.pathname}`);
  const { route, handler, pattern } = match;
  const segments = Object.entries(pattern.exec(line)?.groups ?? {}).map(([name, text]) => [
    name,
    decodeURIComponent(text),
  ]);
  const [path, query] = [Object.fromEntries(segments), Object.fromEntries(url.searchParams)];

  function carryOut(): Reply {
    const version = request.headers["x-github-api-version"] ?? "2022-11-28";
    if (version !== "2022-11-28") throw unimplemented(`the API version ${version}`);
    const optional = { ...readParameters(route, "query", query), ...readParameters(route, "body", request.body) };
    const unread = new Set(Object.keys(optional));
    const repository = path.owner ? caller.repository(`${path.owner}/${path.repo}`) : undefined;
    const reply = handler(watch({ ...readParameters(route, "path", path), ...optional }, unread), {
      caller,
      repository,
      url,
      downloads,
    } as Call);
    if (unread.size > 0) throw unimplemented(`"${[...unread].join()}" of ${route}`);
    // Refusals are not held to this: the description leaves out most of those that GitHub sends.
    if (!operations[route]?.statuses.includes(reply.status)) throw new Error(`${route} never answers ${reply.status}.`);
    return reply;
  }

  function run(): Reply {
    try {
      return carryOut();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const message = error.message.startsWith("Could not resolve to") ? "Not Found" : error.message;
      return json(error.status, { message, status: String(error.status) }, error.headers);
    }
  }

  return {
    operation: route,
    isWrite: request.method !== "GET",
    variables: { ...path, ...query, ...request.body },
    run,
  };
}
