import type { SyncEvent } from "@planwerk/brain";
import type { Invocation } from "../../invocation.js";

const EVERY_MS = 2000;

/** Logs how far a sync or an index is: at most every two seconds, and at the end of each download. */
export function mirrorProgress({ progress }: Invocation): (event: SyncEvent) => void {
  let last = Date.now();
  return (event) => {
    const isEnd = event.type === "fetching" && event.done === event.total && event.total >= 50;
    if (!isEnd && Date.now() - last < EVERY_MS) return;
    last = Date.now();
    progress.onEvent({ type: "step", message: describe(event) });
  };
}

function describe(event: SyncEvent): string {
  if (event.type === "listing") return `Listed ${event.done} items`;
  if (event.type === "indexing") return `Indexed ${event.done} of ${event.total} files`;
  return `Fetched ${event.done} of ${event.total} ${event.part === "items" ? "items" : "commits"}`;
}
