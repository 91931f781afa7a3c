// Usage: node scripts/run.mjs FILE.ts [ARG…]
import { build, runTypeScript, typedIn } from "./workspace.mjs";

const [file, ...args] = process.argv.slice(2);
const owner = /^packages\/([^/]+)\//.exec(file)?.[1];
build(owner && `@planwerk/${owner}`);
runTypeScript(file, args, { cwd: typedIn });
