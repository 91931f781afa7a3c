export { type ElaborateOptions, elaborate } from "./elaborate.js";
export { elaborationFooter, postElaboration, updateElaboratedIssue } from "./publish.js";
export { Elaboration } from "./result.js";
