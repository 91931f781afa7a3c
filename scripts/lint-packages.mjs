// Checks each public package as its users will get it: the manifest with publint, the types with are-the-types-wrong.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, root, run } from "./workspace.mjs";

build(undefined, { types: true });
for (const name of readdirSync(join(root, "packages"))) {
  const cwd = join(root, "packages", name);
  const manifest = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
  if (manifest.private) continue;
  run("publint", ["--strict"], { cwd });
  if (manifest.exports) run("attw", ["--pack", ".", "--profile", "esm-only", "--format", "table-flipped"], { cwd });
}
