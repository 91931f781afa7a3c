import { printable, redact } from "@planwerk/core";
import type { Environment } from "@planwerk/core/fs";
import type { WorkflowEvent } from "@planwerk/workflows/stages";
import type { GlobalFlags } from "../flags/global.js";
import { boolean, variable } from "../flags/values.js";
import { describeEvent, seconds } from "./describe.js";
import { writeLog } from "./log.js";

/** What the user sees on stderr while a command works. */
export interface Progress {
  onEvent(event: WorkflowEvent): void;
  /** Takes the live line away, before something else is written or asked. */
  clear(): void;
  end(): void;
}

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const HEARTBEAT_MS = 15_000;

export function createProgress(flags: GlobalFlags, env: Environment): Progress {
  const { stderr } = process;
  const live = stderr.isTTY && env.TERM !== "dumb" && flags.logFormat !== "json";
  const detail = {
    verbose: flags.verbose ?? false,
    text: flags.showClaudeOutput ?? variable(env, "SHOW_CLAUDE_OUTPUT", boolean) ?? false,
  };
  const started = Date.now();
  // The parts of a large change run one pass in several sessions at once.
  const running: string[] = [];
  let activity = "";
  let shown = false;
  let frame = 0;

  const clear = (): void => {
    if (shown) stderr.write("\r\u001b[K");
    shown = false;
  };
  const log = (message: string, event: object): void => {
    clear();
    writeLog(flags.logFormat, message, event);
  };
  const tick = (): void => {
    if (running.length === 0) return;
    const status = `${[...new Set(running)].join(", ")} (${seconds(Date.now() - started)})`;
    if (live) draw(status);
    else log(`Still running: ${status}`, { type: "heartbeat" });
  };
  const draw = (status: string): void => {
    const line = printable(`${FRAMES[frame++ % FRAMES.length]} ${status} ${activity}`).replace(/\s+/g, " ");
    // With wrapping off, a line that is too wide is cut and can still be erased.
    stderr.write(`\r\u001b[K\u001b[?7l${line}\u001b[?7h`);
    shown = true;
  };
  const timer = setInterval(tick, live ? 100 : HEARTBEAT_MS).unref();

  return {
    onEvent(event) {
      if (event.type === "session-started") running.push(event.pass);
      if (event.type === "session-ended" && running.includes(event.pass))
        running.splice(running.indexOf(event.pass), 1);
      if (event.type === "session-ended") activity = "";
      if (event.type === "tool-called") activity = redact(`${event.tool} ${event.detail}`);
      const message = describeEvent(event, detail);
      if (message && !(live && event.type === "session-started" && !detail.verbose)) log(message, event);
    },
    clear,
    end() {
      clearInterval(timer);
      clear();
    },
  };
}
