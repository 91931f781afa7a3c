// Usage: node scripts/run.mjs FILE.ts [ARG…]
import { build, runTypeScript, typedIn } from "./workspace.mjs";

const [file, ...args] = process.argv.slice(2);
build(file.startsWith("packages/cli/demo/") ? "@planwerk/cli" : undefined);
runTypeScript(file, args, { cwd: typedIn });
