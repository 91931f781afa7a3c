// Usage: npm run bench -- [NAME…] [--data DIR]
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build, root, runTypeScript, typedIn } from "./workspace.mjs";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { data: { type: "string" } } });
const benchmarks = readdirSync(join(root, "packages"))
  .map((name) => `packages/${name}/bench`)
  .filter((folder) => existsSync(join(root, folder)))
  .flatMap((folder) => readdirSync(join(root, folder)).map((file) => `${folder}/${file}`))
  .filter((file) => file.endsWith(".bench.ts"))
  .filter((file) => positionals.length === 0 || positionals.some((name) => file.includes(name)));

build();
for (const file of benchmarks) {
  console.log(`\n# ${file}`);
  runTypeScript(file, values.data ? [resolve(typedIn, values.data)] : []);
}
