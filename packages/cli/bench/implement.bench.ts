import { cleanEnvironment, runCli } from "@planwerk/testkit";
import { startScriptedApi } from "@planwerk/testkit/api";
import { startGitHub } from "@planwerk/testkit/github";
import { host, model } from "../test/implementing.js";
import { record } from "./measures.js";

for (const flags of [[], ["--verify"]]) {
  const [api, github] = await Promise.all([startScriptedApi(model(), { responseDelayMs: 2000 }), startGitHub()]);
  const { issue, cwd } = host(github);
  // A session is one deeper than the deepest that had ended when it started.
  const depths = new Map<string, number>();
  let deepestEnded = 0;
  const onLog = (line: string): void => {
    const { type, pass } = line.startsWith("{") ? JSON.parse(line) : { type: "", pass: "" };
    if (type === "session-started") depths.set(pass, deepestEnded + 1);
    if (type === "session-ended") deepestEnded = Math.max(deepestEnded, depths.get(pass) ?? 0);
  };
  const args = ["implement", issue.reference, "--log-format", "json", ...flags];
  const { code, stderr } = await runCli(args, { cwd, env: cleanEnvironment(api.env, github.env), onLog });
  await Promise.all([api.close(), github.close()]);
  if (code !== 0) throw new Error(stderr);
  const all = `${api.sessions().length} in all, ${api.pricedInputKb().toFixed(0)} KB of priced input, ${github.requests.length} requests to GitHub`;
  console.log(
    `${["A clean implement", ...flags].join(" ")}: ${deepestEnded} sessions in a row (target: 4; planwerk-agent: about 5); ${all}`,
  );
  if (flags.length === 0) record({ measure: "implement", figure: String(deepestEnded), met: deepestEnded <= 4 });
}
