import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Kept between runs, and for each Node line: without a prebuilt binary, the install compiles SQLite. */
const KEPT = fileURLToPath(
  new URL(`../../../node_modules/.cache/better-sqlite3-${process.versions.modules}`, import.meta.url),
);
const MANIFEST = { private: true, dependencies: { "better-sqlite3": "12" }, allowScripts: { "better-sqlite3": true } };
const MINUTES = 15;

/** A folder whose `node_modules` holds a working better-sqlite3: `SQLITE_PREFIX`, or our own. Without one it says why. */
export function installSqlite(): string | undefined {
  const given = process.env.SQLITE_PREFIX;
  const prefix = given ?? KEPT;
  if (loads(prefix)) return prefix;
  const problem = given ? `${given}/node_modules holds no better-sqlite3 that this Node can load` : install(prefix);
  if (!problem) return prefix;
  console.log(`FTS5: skipped, because ${problem}`);
  return undefined;
}

/** Returns what went wrong, if anything did. */
function install(prefix: string): string | undefined {
  console.error(`Installing better-sqlite3 into ${prefix}, once. It may compile for some minutes.`);
  mkdirSync(prefix, { recursive: true });
  writeFileSync(join(prefix, "package.json"), JSON.stringify(MANIFEST));
  const { error, status, stderr } = spawnSync("npm", ["install", "--prefix", prefix, "--no-audit", "--no-fund"], {
    cwd: prefix,
    encoding: "utf8",
    timeout: MINUTES * 60_000,
  });
  if (error) return `npm did not finish: ${error.message}`;
  if (status !== 0) return `npm could not install better-sqlite3:\n${stderr.trim().split("\n").slice(-12).join("\n")}`;
  return loads(prefix) ? undefined : `better-sqlite3 does not load. Remove ${prefix}, and let npm run install scripts`;
}

function loads(prefix: string): boolean {
  const module = join(prefix, "node_modules/better-sqlite3");
  return spawnSync(process.execPath, ["-e", "new (require(process.argv[1]))()", module]).status === 0;
}
