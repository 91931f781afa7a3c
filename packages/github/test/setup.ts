import { connectGitHub } from "@planwerk/github";
import { createRepository } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { onTestFinished } from "vitest";

/** A loopback GitHub with `acme/shop`, and a client whose waits move the server's clock instead of taking time. */
export async function setUp(options = {}) {
  const server = await startGitHub(options);
  onTestFinished(() => server.close());
  const waits = [];
  const clock = { now: server.now, sleep: async (ms) => server.advance(ms) };
  const connect = (env = server.env, more = {}) =>
    connectGitHub({ env, clock, onEvent: (event) => waits.push(event), ...more });

  const local = options.code ? createRepository() : undefined;
  local?.commit("Start", { "a.txt": "one\ntwo\nthree\n" });
  const shop = server.addRepository("acme/shop", local);
  const repo = { host: server.host, owner: "acme", repo: "shop" };
  const refOf = (item) => ({ ...repo, repo: item.repository.name, number: item.number });
  const openPull = (seed = {}) => {
    shop.commit(seed.head ?? "topic", "Change", { "a.txt": "one\n2\nthree\n" });
    return shop.openPull({ head: "topic", ...seed });
  };
  const writes = () => server.requests.filter((request) => request.isWrite);
  return { server, shop, repo, refOf, openPull, connect, waits, writes, github: await connect() };
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
