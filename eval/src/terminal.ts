// The eval reads flags, prints and exits as the CLI does. The CLI is a bundle with no exports, so these come from source.
export { EXIT, type ExitCode, reportFailure } from "../../packages/cli/src/exit.js";
export { addModelFlags, type ModelFlags } from "../../packages/cli/src/flags/model.js";
export { oneOf, positiveCount, repeatable, text } from "../../packages/cli/src/flags/values.js";
export { columns } from "../../packages/cli/src/terminal/columns.js";
