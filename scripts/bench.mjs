// Usage: npm run bench -- [NAME…] [--data DIR]
import { build, runTypeScript, typedIn } from "./workspace.mjs";

build();
runTypeScript("packages/cli/bench/run.ts", process.argv.slice(2), { cwd: typedIn });
