import { GITHUB_TOKENS } from "./environment.js";

// A shell profile or inherited settings can set these past the allowlist.
const DROP_TOKENS = `unset ${GITHUB_TOKENS.join(" ")}`;

// Claude Code gives each command a process group, and forgets what `server &` leaves in it. A command that leaves
// something also leaves this watcher, which ends the group once Claude Code is gone. Being a member, it keeps the
// group's id from passing to a stranger.
const END_STRAYS = `planwerk_watch() {
  if [ "0$!" -gt 0 ]; then
    (while kill -0 $PPID; do sleep 1; done; kill -- -$$) </dev/null >/dev/null 2>&1 &
  fi
}
trap 'set +u; planwerk_watch' EXIT`;

/** What the shell runs before each of a session's commands. */
export const SHELL_SETUP = `${DROP_TOKENS}\n${END_STRAYS}\n`;
