import { lastEvent, type RunEvent, type RunRecord, type RunSummary } from "@planwerk/workflows/runs";
import { columns } from "./columns.js";
import { seconds, usd } from "./describe.js";

/** Two lines for each run, since one would not leave a title room at 80 columns. */
export function renderRuns(runs: readonly RunSummary[]): string {
  const entries = runs.map(({ id, pipeline, title, state, stage, outcome, cost_usd, updated_at }) => {
    const standing = [state, stage && `at ${stage}`, outcome && `(${outcome})`].filter(Boolean).join(" ");
    const facts = [standing, usd(cost_usd), `${updated_at.slice(0, 16).replace("T", " ")} UTC`];
    return `${id}  ${pipeline}: ${title}\n${" ".repeat(id.length)}  ${facts.join(", ")}`;
  });
  return entries.join("\n") || "There are no runs.";
}

export function renderRun(summary: RunSummary, record: RunRecord): string {
  const facts = [
    ["Run", `${summary.id}, ${summary.state}`],
    ["Subject", `${summary.subject}: ${summary.title}`],
    ["Branch", summary.branch ?? "none"],
    ["Workspace", summary.workspace ?? "none"],
    ["Cost", usd(summary.cost_usd)],
    ["Record", summary.record],
  ];
  const timeline = record.events.flatMap((event) => {
    const text = describe(event);
    return text ? [[event.time.slice(0, 19).replace("T", " "), text]] : [];
  });
  const unknown =
    record.unknown.length > 0 && `${record.unknown.length} events are unknown to this version. --format json has them.`;
  return [columns(facts), columns(timeline), unknown, lastEvent(record, "ended")?.report].filter(Boolean).join("\n\n");
}

function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case "started":
    case "resumed":
      return event.type;
    case "checkpoint":
      return `stage ${event.stage}${event.commit ? ` at ${event.commit.slice(0, 12)}` : ""}`;
    case "session-ended":
      return `  session ${event.usage.name}: ${event.status} in ${seconds(event.usage.duration_ms)}, ${usd(event.usage.est_cost_usd)}`;
    case "recovery":
      return `  trying ${event.stage} again: ${event.reason.split("\n")[0]}`;
    case "ended":
      return `ended: ${event.outcome}`;
    default:
      return undefined;
  }
}
