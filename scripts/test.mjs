// Tests the package whose script called it, or everything when the root did.
import { join, relative } from "node:path";
import { build, node, root } from "./workspace.mjs";

const folder = relative(root, process.cwd());
build(folder ? process.env.npm_package_name : undefined);
node([
  join(root, "node_modules/vitest/vitest.mjs"),
  "run",
  ...(folder ? [`${folder}/`] : []),
  ...process.argv.slice(2),
]);
