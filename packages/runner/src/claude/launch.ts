import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { writePrivateFile } from "@planwerk/core/fs";
import { BOUNDS } from "../bounds.js";
import type { Settings } from "../options.js";
import { replySchema } from "../reply.js";
import type { SessionRequest } from "../types.js";
import { confine } from "./access.js";
import type { Login } from "./login.js";
import type { Command } from "./process.js";
import { SHELL_SETUP } from "./shell-setup.js";

export interface Launch {
  settings: Settings;
  login: Login;
  sessionId: string;
  budgetUsd: number;
}

const PROTOCOL = ["--input-format", "stream-json", "--output-format", "stream-json", "--include-partial-messages"];

const OWN_SETTINGS = {
  // Otherwise the branch name and commit subjects reach the model unfenced, and vary the cached prefix.
  includeGitInstructions: false,
  attribution: { commit: "", pr: "" },
};

const OWN_ENVIRONMENT = {
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // Background subagents would race on the git index, and a background command would outlive its turn.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  MAX_STRUCTURED_OUTPUT_RETRIES: "3",
  DISABLE_AUTOUPDATER: "1",
};

/** The command that starts a session. What is secret or grows with the input goes into files under `scratch`. */
export async function prepareCommand(request: SessionRequest, launch: Launch, scratch: string): Promise<Command> {
  const { settings, login, sessionId, budgetUsd } = launch;
  const { model, effort } = settings.tiers[request.tier];
  const confinement = confine(request, settings.inheritUserConfig);
  const fileFlag = async (flag: string, content: string | undefined): Promise<string[]> => {
    if (!content) return [];
    const path = join(scratch, flag.slice(2));
    await writePrivateFile(path, content);
    return [flag, path];
  };
  const [empty, temporary, shellSetup] = [join(scratch, "empty"), join(scratch, "tmp"), join(scratch, "setup.sh")];
  await Promise.all([mkdir(empty), mkdir(temporary), writePrivateFile(shellSetup, SHELL_SETUP)]);

  return {
    cwd: request.access === "none" ? empty : request.cwd,
    args: [
      ...["--print", "--verbose", "--strict-mcp-config", ...PROTOCOL, ...confinement.args],
      ...[`--model=${model}`, "--effort", effort, "--json-schema", JSON.stringify(replySchema(request.reply))],
      `${request.resume ? "--resume" : "--session-id"}=${sessionId}`,
      ...(Number.isFinite(budgetUsd) ? ["--max-budget-usd", String(budgetUsd)] : []),
      ...(request.addDirs ?? []).flatMap((directory) => ["--add-dir", resolve(directory)]),
      ...(await fileFlag(
        "--settings",
        JSON.stringify({ ...login.settings, ...OWN_SETTINGS, ...confinement.settings }),
      )),
      ...(await fileFlag("--agents", agentDefinitions(request, settings))),
      ...(request.access === "none"
        ? // The stock system prompt is about tools, and this session has none.
          await fileFlag("--system-prompt-file", request.prompt.system || "Do the task that you are given.")
        : await fileFlag("--append-system-prompt-file", request.prompt.system)),
    ],
    env: {
      CLAUDE_CODE_MAX_RETRIES: String(BOUNDS.apiRetries),
      ...login.env,
      ...OWN_ENVIRONMENT,
      ...confinement.env,
      CLAUDE_CODE_TMPDIR: temporary,
      CLAUDE_ENV_FILE: shellSetup,
    },
  };
}

function agentDefinitions({ agents = {} }: SessionRequest, { tiers }: Settings): string | undefined {
  const entries = Object.entries(agents).map(([name, { description, prompt, tier = "worker" }]) => [
    name,
    { description, prompt, ...tiers[tier] },
  ]);
  return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : undefined;
}
