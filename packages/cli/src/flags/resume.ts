import type { StartedBy } from "@planwerk/workflows/runs";
import { type Command, Option } from "commander";
import type { Invocation } from "../invocation.js";

export const RESUME_FLAG = "--resume-run";

export interface ResumeFlag {
  resumeRun?: string;
}

/** For a command that records runs. `planwerk runs resume` starts it again with this flag added. */
export function addResumeFlag(command: Command): Command {
  return command.addOption(new Option(`${RESUME_FLAG} <id>`).hideHelp());
}

/** What to record so that the command can be started again from any directory. */
export function startedBy({ cwd }: Invocation): StartedBy {
  return { args: process.argv.slice(2), cwd };
}
