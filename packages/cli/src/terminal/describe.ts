import type { WorkflowEvent } from "@planwerk/workflows/stages";

/** The log line for an event, or nothing when it is more detail than was asked for. */
export function describeEvent(event: WorkflowEvent, show: { verbose: boolean; text: boolean }): string | undefined {
  switch (event.type) {
    case "step":
      return event.message;
    case "warning":
      return `warning: ${event.message}`;
    case "checkpoint":
      return `Checkpoint after ${event.stage}${event.next ? `; next is ${event.next}` : ""}`;
    case "pass-cached":
      return `${event.pass}: from the cache`;
    case "session-started":
      return `${event.pass}: started (${event.model}, ${event.effort})`;
    case "session-ended":
      return `${event.pass}: ${event.status} in ${seconds(event.usage.duration_ms)}, ${usd(event.usage.est_cost_usd)}`;
    case "api-retried":
      return `${event.pass}: the API answered ${event.status ?? "nothing"}; retrying in ${seconds(event.delayMs)}`;
    case "nudged":
      return `${event.pass}: stopped without its reply; asking it to go on`;
    case "repairing":
      return `${event.pass}: repairing its reply`;
    case "text":
      return show.text ? `${event.pass}: ${event.text}` : undefined;
    case "tool-called":
      return show.verbose || show.text ? `${event.pass}: ${event.tool} ${event.detail}` : undefined;
    case "tool-denied":
      return show.verbose ? `${event.pass}: ${event.tool} was denied` : undefined;
    default:
      return undefined;
  }
}

export function seconds(ms: number): string {
  const whole = Math.round(ms / 1000);
  return whole < 60 ? `${(ms / 1000).toFixed(1)}s` : `${Math.floor(whole / 60)}m ${whole % 60}s`;
}

export function usd(amount: number): string {
  return `$${amount.toFixed(2)}`;
}
