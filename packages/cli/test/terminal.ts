import { spawn } from "node:child_process";
import { once } from "node:events";
import { cliPath } from "@planwerk/testkit";
import { onTestFinished } from "vitest";

/** Runs the CLI as if at a terminal, and types each answer once its question has appeared. */
export async function atTerminal({ env, local }, args, dialogue) {
  const pretend = "process.stdin.isTTY = process.stderr.isTTY = true; process.stdin.setRawMode = () => {};";
  const child = spawn(process.execPath, ["--import", `data:text/javascript,${pretend}`, cliPath, ...args], {
    cwd: local.dir,
    env,
  });
  onTestFinished(() => void child.kill());
  let [stdout, unanswered] = ["", ""];
  child.stdout.on("data", (chunk) => (stdout += chunk));
  child.stderr.on("data", (chunk) => {
    unanswered += chunk;
    if (dialogue.length === 0 || !unanswered.includes(dialogue[0][0])) return;
    unanswered = "";
    child.stdin.write(dialogue.shift()[1]);
    // Unlike a terminal, an open pipe keeps the process alive.
    if (dialogue.length === 0) child.stdin.end();
  });
  const [code] = await once(child, "close");
  return { code, stdout };
}

export const DOWN = "\u001b[B";
