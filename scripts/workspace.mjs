// What every root script needs first. It uses only Node's own modules, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a Node script and ends this process with its status if it fails. */
export function node(args, options) {
  run(process.execPath, args, options);
}

export function run(command, args, options) {
  const { status } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 130);
}

/**
 * Installs if needed, then builds the named package, or all of them. Nothing reaches stdout.
 * Type declarations take most of the time, and only those who publish or inspect a package need them.
 */
export function build(name, { types = false } = {}) {
  install();
  const turbo = join(root, "node_modules/turbo/bin/turbo");
  const filter = name ? [`--filter=${name}`] : [];
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };
  const args = [
    turbo,
    "run",
    types ? "build" : "build:js",
    "--output-logs=errors-only",
    "--concurrency=100%",
    ...filter,
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, env, encoding: "utf8" });
  if (status === 0) return;
  process.stderr.write(stdout + stderr);
  process.exit(status ?? 130);
}

/** Runs a TypeScript file of this repository against the built packages. */
export function runTypeScript(file, args, options) {
  node(["--import", import.meta.resolve("tsx"), join(root, file), ...args], options);
}

/** The folder in which the user typed the npm command. */
export const typedIn = process.env.INIT_CWD ?? process.cwd();

function install() {
  const stamp = join(root, "node_modules/.installed-lock");
  const digest = createHash("sha256")
    .update(readFileSync(join(root, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;

  process.stderr.write("Installing dependencies…\n");
  // `npm test -w NAME` would otherwise hand its workspace filter down to the install.
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^npm_config_workspace/i.test(key)));
  const verb = existsSync(join(root, "node_modules/.package-lock.json")) ? ["install", "--no-save"] : ["ci"];
  run("npm", [...verb, "--include=dev"], { env, stdio: ["ignore", 2, 2] });
  writeFileSync(stamp, digest);
}
