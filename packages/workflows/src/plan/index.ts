export { type ApprovalOptions, type Approver, askApproval, mayProceed, planWithApproval } from "./approval.js";
export { type ChosenPlan, chosenPlan, readPlan } from "./chosen.js";
export { planMarkdown } from "./markdown.js";
export { captureInstructions, makePlan, type PlanProject, type PlanRequest, planPrompt } from "./plan.js";
export { findPostedPlan, type PostedPlan, postPlan } from "./posted.js";
export { APPROVAL_MODES, Approval, Plan, PlanResult } from "./result.js";
