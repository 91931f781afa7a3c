// Redaction and the config file. The commands that take no input are in startup.bench.ts.
import { redact, redactDeep } from "@planwerk/core";
import { cleanEnvironment, createRepository } from "@planwerk/testkit";
import { mustRun, timeAtScale } from "./scale.js";

const LINE = 'const token = await session.read("user", { password: form.password, retries: 3 });\n';
const TEXTS = { "`redact`": LINE, "`redact`, a text of only assignments": "token='key=" };

for (const [name, piece] of Object.entries(TEXTS)) {
  await timeAtScale(name, { small: 100, large: 10_000, unit: "KB", rounds: 3 }, (kilobytes) => {
    const text = piece.repeat((kilobytes * 1000) / piece.length);
    return () => redact(text);
  });
}

await timeAtScale("`redactDeep`", { small: 10, large: 1000, unit: "findings", rounds: 3 }, (count) => {
  const findings = Array.from({ length: count }, (_, n) => ({
    id: `W-${n}`,
    severity: "WARNING",
    file: `src/area${n}/session.ts`,
    title: "The password is logged",
    code_snippet: LINE,
    problem: "Anybody who reads the log can sign in. ".repeat(10),
  }));
  return () => redactDeep({ findings });
});

await timeAtScale("The config, in `review --dry-run`", { small: 3, large: 1000, unit: "`ignore` lines" }, (count) => {
  const lines = Array.from({ length: count }, (_, n) => `    - generated/area${n}/**/*.snap\n`);
  const repository = createRepository({ ".planwerk/config.yaml": `review:\n  ignore:\n${lines.join("")}` });
  repository.write({ "cart.js": "let total = 0;\n" });
  return () => mustRun(["review", "--dry-run"], { cwd: repository.dir, env: cleanEnvironment() });
});
