import { randomUUID } from "node:crypto";
import type { Prepared, Reply, Request } from "../exchange.js";
import type { World } from "../state/world.js";

/** The second origin, which stands for the storage that GitHub redirects to. */
export interface Downloads {
  url: string;
  world: World;
  files: Map<string, { text: string; expiresAt: number }>;
}

/** Redirects to an address that is good for one minute. */
export function offer({ url, world, files }: Downloads, text: string): Reply {
  const path = `/logs/${randomUUID()}.txt`;
  files.set(path, { text, expiresAt: world.now() + 60_000 });
  return { status: 302, headers: { location: url + path } };
}

export function prepareDownload(
  { world, files }: Downloads,
  { path, headers }: Pick<Request, "path" | "headers">,
): Prepared {
  function run(): Reply {
    if (headers.authorization) throw new Error("A GitHub token was sent to the host that stores the logs.");
    const file = files.get(path);
    if (!file || file.expiresAt <= world.now()) return { status: 403, body: "The address has expired." };
    return { status: 200, headers: { "content-type": "text/plain" }, body: file.text };
  }
  return { operation: "download", isWrite: false, run };
}
