/** `waiting` needs a person, such as an approval to run. */
export type CheckState = "pending" | "waiting" | "success" | "neutral" | "skipped" | "failure" | "cancelled";

const UNFINISHED: Record<string, CheckState> = { waiting: "waiting", action_required: "waiting" };
const FINISHED: Record<string, CheckState> = {
  success: "success",
  neutral: "neutral",
  skipped: "skipped",
  cancelled: "cancelled",
  stale: "cancelled",
  action_required: "waiting",
};

/** The state of a check run, job or workflow run. A conclusion that we do not know is a failure. */
export function runState(status: string | null, conclusion: string | null): CheckState {
  const stage = status?.toLowerCase() ?? "";
  if (stage !== "completed") return UNFINISHED[stage] ?? "pending";
  return FINISHED[conclusion?.toLowerCase() ?? ""] ?? "failure";
}

/** The state of a commit status. */
export function statusState(state: string): CheckState {
  const said = state.toLowerCase();
  if (said === "pending" || said === "expected") return "pending";
  return said === "success" ? "success" : "failure";
}
