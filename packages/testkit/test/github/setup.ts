import { cleanEnvironment, createRepository, temporaryDirectory } from "@planwerk/testkit";
import { startGitHub } from "@planwerk/testkit/github";
import { execa } from "execa";
import { onTestFinished } from "vitest";

export const lines = (count, change = {}) =>
  Array.from({ length: count }, (_, index) => `${change[index + 1] ?? `line ${index + 1}`}\n`).join("");

/** A server that closes with the test, and plain clients for its three protocols. */
export async function start(options) {
  const github = await startGitHub(options);
  onTestFinished(() => github.close());

  const send = (method, url, body, env) =>
    fetch(url, { method, headers: { authorization: `Bearer ${env.GH_TOKEN}` }, body: body && JSON.stringify(body) });
  const graphql = async (query, variables = {}, env = github.env) =>
    (await send("POST", env.GITHUB_GRAPHQL_URL, { query, variables }, env)).json();
  const mutate = (name, input, env = github.env) => {
    const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
    return graphql(`mutation($input: ${type}!) { ${name}(input: $input) { clientMutationId } }`, { input }, env);
  };

  return {
    github,
    graphql,
    /** Sends a mutation and returns the message that refuses it, if any. */
    refusal: async (name, input, env?) => (await mutate(name, input, env)).errors?.[0].message,
    /** Reads fields of one node. */
    read: async (node, fields, env?) =>
      (await graphql(`{ node(id: "${node.id}") { ... on ${node.type} { ${fields} } } }`, {}, env)).data.node,
    rest(route, body?, env = github.env) {
      const [method, path] = route.split(" ");
      return send(method, path.startsWith("http") ? path : env.GITHUB_API_URL + path, body, env);
    },
    git(args, { cwd = temporaryDirectory(), token = github.env.GH_TOKEN } = {}) {
      const header = token ? ["-c", `http.extraHeader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`] : [];
      const env = cleanEnvironment({ GIT_TERMINAL_PROMPT: "0" });
      return execa("git", [...header, ...args], { cwd, env, extendEnv: false, reject: false });
    },
  };
}

/** Adds a pull request that changes lines 10 and 30 of `a.txt`, which makes two hunks: 7-13 and 27-33. */
export async function startWithPull(options?) {
  const clients = await start(options);
  const local = createRepository({ "a.txt": lines(40), "b.txt": "b\n" });
  local.git("switch", "--quiet", "--create", "feature");
  local.commit("Change two lines", { "a.txt": lines(40, { 10: "ten", 30: "thirty" }) });
  const repository = clients.github.addRepository("acme/shop", local);
  const pull = repository.openPull({ head: "feature", title: "Spell numbers", author: "contributor" });
  return { ...clients, local, repository, pull };
}
