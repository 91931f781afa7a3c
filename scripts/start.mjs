import { build, typedIn } from "./workspace.mjs";

build("@planwerk/cli");
// The CLI runs in this process, so it gets signals and sets the exit code itself.
process.chdir(typedIn);
await import("../packages/cli/dist/bin.js");
