import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { connect as connectSocket } from "node:net";
import { join } from "node:path";
import { connectGitHub } from "@planwerk/github";
import { temporaryDirectory, writeFiles } from "@planwerk/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { setUp } from "./setup.js";

/** Where a client's requests would go, and with which token. Nothing leaves the process. */
async function destination(host, variables) {
  const seen = [];
  const fetch = async (url, { headers }) => {
    seen.push(url, headers.authorization);
    return Response.json({ data: {} });
  };
  const github = await connectGitHub({ host, env: { PATH: temporaryDirectory(), ...variables }, fetch });
  await github.graphql("{ viewer { login } }");
  await github.rest("GET /meta");
  return { graphql: seen[0], rest: seen[2], token: seen[1].replace("Bearer ", "") };
}

describe("hosts and tokens", () => {
  const all = { GH_TOKEN: "gh", GITHUB_TOKEN: "github", GH_ENTERPRISE_TOKEN: "enterprise" };
  const actions = { GITHUB_SERVER_URL: "https://git.example.com/", GITHUB_TOKEN: "job" };

  test.each([
    [undefined, all, "https://api.github.com/graphql", "https://api.github.com/meta", "gh"],
    [
      "GitHub.com",
      { GH_TOKEN: "", GITHUB_TOKEN: " t\n" },
      "https://api.github.com/graphql",
      "https://api.github.com/meta",
      "t",
    ],
    ["acme.ghe.com", all, "https://api.acme.ghe.com/graphql", "https://api.acme.ghe.com/meta", "gh"],
    [
      undefined,
      { ...all, GH_HOST: "git.example.com" },
      "https://git.example.com/api/graphql",
      "https://git.example.com/api/v3/meta",
      "enterprise",
    ],
    [undefined, actions, "https://git.example.com/api/graphql", "https://git.example.com/api/v3/meta", "job"],
    [
      undefined,
      {
        GITHUB_API_URL: "https://git.example.com/api/v3",
        GITHUB_GRAPHQL_URL: "https://git.example.com/q",
        GH_TOKEN: "t",
      },
      "https://git.example.com/q",
      "https://git.example.com/api/v3/meta",
      "t",
    ],
  ])("%s with %j", async (host, env, graphql, rest, token) => {
    expect(await destination(host, env)).toEqual({ graphql, rest, token });
  });

  test.each([
    ["other.example.com", all, "GH_HOST=other.example.com"],
    ["other.example.com", { ...all, GH_HOST: "git.example.com" }, "GH_HOST=other.example.com"],
    ["github.com", actions, "belongs to git.example.com"],
    ["github.com", { GH_ENTERPRISE_TOKEN: "enterprise" }, "Set GH_TOKEN"],
  ])("%s gets no token that belongs elsewhere", async (host, env, hint) => {
    await expect(destination(host, env)).rejects.toMatchObject({
      code: "github.no-token",
      kind: "usage",
      hint: expect.stringContaining(hint),
    });
  });

  test("gh's stored login is the fallback, and gh sees no token of another host", async () => {
    const bin = temporaryDirectory();
    writeFiles(bin, { gh: '#!/bin/sh\necho "${GH_ENTERPRISE_TOKEN:-stored-for-$4}"\n' });
    chmodSync(join(bin, "gh"), 0o755);
    const { token } = await destination("git.example.com", { PATH: bin, GH_ENTERPRISE_TOKEN: "elsewhere" });
    expect(token).toBe("stored-for-git.example.com");
  });

  test("a malformed token or address is named without being shown", async () => {
    await expect(destination(undefined, { GH_TOKEN: "Bearer abc" })).rejects.toThrow(/^(?!.*abc).*holds a space/);
    await expect(destination(undefined, { GITHUB_API_URL: "ftp://x" })).rejects.toThrow("GITHUB_API_URL is not");
  });

  test("a client refuses another host's reference and address before sending anything", async () => {
    const { github, server, repo } = await setUp();
    const other = "git.example.com";
    await expect(github.getPull({ ...repo, host: other, number: 1 })).rejects.toMatchObject({
      code: "github.other-host",
    });
    const guarded = await connectGitHub({ env: server.env, fetch: () => expect.unreachable() });
    await expect(guarded.rest(`GET https://${other}/user`)).rejects.toMatchObject({ code: "github.other-host" });
    expect(server.requests).toEqual([]);
  });

  test("a wrong token is a usage error", async () => {
    const { server, connect } = await setUp();
    const github = await connect({ ...server.env, GH_TOKEN: "expired" });
    await expect(github.getViewerLogin()).rejects.toMatchObject({ code: "github.unauthorized", kind: "usage" });
  });
});

describe("limits and retries", () => {
  test.each(["primary-limit", "secondary-limit"])("a %s is waited out, in GraphQL and REST", async (kind) => {
    const { github, server, repo, waits } = await setUp();
    for (const call of [() => github.getViewerLogin(), () => github.canWrite(repo, "tester")]) {
      const fault = server.fail(kind, { seconds: 90 });
      expect(await call()).toBeTruthy();
      expect(server.requests.at(-1).at - fault.struck[0].at).toBeGreaterThanOrEqual(90_000);
    }
    expect(waits.map((wait) => wait.reason)).toEqual(["rate-limit", "rate-limit"]);
  });

  test.each([
    ["secondary-limit", { times: 99 }, "github.rate-limited", 6],
    ["secondary-limit", { seconds: 86_400 }, "github.rate-limited", 1],
    ["502-before", { times: 99 }, "github.unavailable", 4],
  ])("%s with %j ends in an error", async (kind, options, code, requests) => {
    const { github, server } = await setUp();
    server.fail(kind, options);
    await expect(github.getViewerLogin()).rejects.toMatchObject({ code });
    expect(server.requests).toHaveLength(requests);
  });

  test("writes go out at once until GitHub's budget is spent, and are then never refused", async () => {
    const { github, server, shop, refOf, waits, writes } = await setUp();
    const issue = refOf(shop.addIssue());
    for (let count = 1; count <= 85; count++) {
      await github.createComment(issue, `Note ${count}`);
      if (count === 80) expect(waits).toEqual([]);
    }
    expect(waits[0].reason).toBe("write-budget");
    expect(writes()).toHaveLength(85);
    expect(server.requests.every((request) => request.status === 200)).toBe(true);
  });

  test("a raw query can leave retrying to its caller, and partial data is kept", async () => {
    const { github, server } = await setUp();
    const query = '{ viewer { login } repository(owner: "acme", name: "shop") { description } }';
    server.fail("timeout");
    await expect(github.graphql(query, {}, { retry: false })).rejects.toMatchObject({ status: 504 });
    server.fail("partial", { field: "description" });
    await expect(github.graphql(query, {}, { retry: false })).rejects.toMatchObject({
      data: { viewer: { login: "tester" } },
    });
  });

  test("an answer that breaks off, or never comes, is asked for again", async () => {
    const { connect, server } = await setUp();
    const answers = [
      async () => new Response('{"permission": "wr', { headers: { "content-type": "application/json" } }),
      (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
      async () => Response.json({ permission: "write" }),
    ];
    const github = await connect(server.env, { timeoutMs: 20, fetch: (...call) => answers.shift()(...call) });
    expect(await github.rest("GET /meta")).toEqual({ permission: "write" });
  });

  test("cancelling ends a wait", async () => {
    const { server } = await setUp();
    const stop = new AbortController();
    const github = await connectGitHub({ env: server.env, signal: stop.signal, onEvent: () => stop.abort() });
    server.fail("secondary-limit", { seconds: 3000 });
    await expect(github.getViewerLogin()).rejects.toMatchObject({ kind: "cancelled" });
  });
});

test("requests go through the proxy that the given environment names, except to the hosts in NO_PROXY", async () => {
  const { server, connect, repo } = await setUp({ code: true });
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url }, client) => {
    tunnels.push(url);
    const { hostname, port } = new URL(server.env.GITHUB_API_URL);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(connectSocket(port, hostname)).pipe(client);
    onTestFinished(() => client.destroy());
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void proxy.close());
  const ask = async (more) => {
    const github = await connect({ ...server.env, http_proxy: `127.0.0.1:${proxy.address().port}`, ...more });
    return [(await github.getRepository(repo)).defaultBranch, tunnels.length];
  };
  expect(await ask({ NO_PROXY: "example.com, 127.0.0.1" })).toEqual(["main", 0]);
  expect(await ask()).toEqual(["main", 1]);
  expect(await ask({ https_proxy: "socks5h://127.0.0.1:1" })).toEqual(["main", 2]);
  for (const http_proxy of ["http://me:hunter2@[", "socks4://me:hunter2@127.0.0.1:1"]) {
    const refusal = { code: "github.bad-proxy", message: expect.not.stringContaining("hunter2") };
    await expect(ask({ http_proxy })).rejects.toMatchObject(refusal);
  }
});
