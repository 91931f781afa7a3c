import { homedir } from "node:os";
import { join } from "node:path";
import { digest, ifExists, readText } from "@planwerk/core/fs";
import * as z from "zod";
import { RunnerError } from "../errors.js";
import type { Settings } from "../options.js";
import { allowedEnvironment } from "./environment.js";

/** What a session takes over from the user. */
export interface Login {
  env: Record<string, string>;
  /** Claude Code settings. They can hold secrets, so they travel in a private file. */
  settings: Record<string, unknown>;
}

const LOGIN_KEYS = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "modelOverrides"];

/** Even inherited, these would let a read-only session write or run commands. */
const LOOSENING_KEYS = ["permissions", "hooks", "sandbox", "enabledPlugins"];

const UserSettings = z.looseObject({ env: z.record(z.string(), z.coerce.string()).default({}) });

/** Sessions ignore every settings file, so a login that lives in the user's is carried over by hand. */
export async function readLogin({ env, passEnv, inheritUserConfig }: Settings): Promise<Login> {
  const directory = env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude");
  const { env: userEnv, ...user } = await readUserSettings(join(directory, "settings.json"));
  const isKept = (key: string): boolean =>
    inheritUserConfig ? !LOOSENING_KEYS.includes(key) : LOGIN_KEYS.includes(key);
  return {
    env: allowedEnvironment({ ...env, ...userEnv }, [...passEnv, ...(inheritUserConfig ? Object.keys(userEnv) : [])]),
    settings: Object.fromEntries(Object.entries(user).filter(([key]) => isKept(key))),
  };
}

const CHOOSES_MODEL = /^(?:ANTHROPIC_\w*MODEL|CLAUDE_CODE_USE_\w+)$/;

/** Changes with the provider, the gateway, what each alias is pinned to and inherited settings. A new key does not change it. */
export function fingerprintOf({ env, settings }: Login): string {
  const choices = Object.entries(env).filter(([name]) => CHOOSES_MODEL.test(name));
  // A local proxy may listen on another port each time.
  const gateway = env.ANTHROPIC_BASE_URL?.replace(/:\d+(?=\/|$)/, "");
  return digest(JSON.stringify([choices.sort(), gateway, settings]));
}

async function readUserSettings(path: string): Promise<z.infer<typeof UserSettings>> {
  try {
    const text = await ifExists(readText(path));
    return UserSettings.parse(JSON.parse(text?.trim() || "{}"));
  } catch (cause) {
    // Going on without it could send the code to another provider than the user chose. The parser's message is left
    // out because it quotes the file, which can hold a key.
    throw new RunnerError("runner.bad-settings", `${path} cannot be read as Claude Code settings.`, { cause });
  }
}
