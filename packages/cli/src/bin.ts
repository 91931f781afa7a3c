#!/usr/bin/env node
import { version } from "./package.js";

const args = process.argv.slice(2);
// Scripts ask for the version often, and it needs none of the rest.
if (args.length === 1 && args[0] === "--version") {
  process.stdout.write(`${version}\n`);
} else {
  const { main } = await import("./main.js");
  await main(args);
}
