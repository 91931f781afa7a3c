#!/usr/bin/env node
import { version } from "./package.js";

const args = process.argv.slice(2);
// Scripts ask for the version often, and it needs none of the rest.
if (args.length === 1 && args[0] === "--version") {
  // Setting up `process.stdout`, or importing `node:fs` as a module, takes longer than all else here.
  process.getBuiltinModule("node:fs").writeSync(1, `${version}\n`);
} else {
  const { main } = await import("./main.js");
  await main(args);
}
