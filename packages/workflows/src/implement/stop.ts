import { messageOf, PlanwerkError, redact } from "@planwerk/core";
import { withOptions } from "@planwerk/git";
import { type Ending, isLimit, lingering } from "../stages/driver.js";
import { saveUnfinished } from "../stages/editing.js";
import { placeOf } from "../stages/place.js";
import { survey } from "./deliver.js";
import { type Job, warn } from "./job.js";
import { postReport } from "./posted.js";
import { publishPull } from "./pull-request.js";
import { pushWork } from "./remote-branch.js";
import type { Stop } from "./result.js";
import type { StageName, State } from "./state.js";

/**
 * Leaves a stopped run so that any machine can go on with it. In planwerk's own clone and in CI the disk may not be
 * there next time, so everything is committed and pushed. `rethrow` says that the error is the caller's and no result.
 */
export async function saveStopped(
  stopped: Job,
  { state: reached, next, error }: Ending<State, StageName>,
): Promise<{ state: State; rethrow: boolean }> {
  const isCancelled =
    Boolean(stopped.services.signal?.aborted) || (error instanceof PlanwerkError && error.kind === "cancelled");
  const rethrow = error !== undefined && (isCancelled || !(error instanceof PlanwerkError) || error.kind === "usage");
  let state = error === undefined ? reached : { ...reached, stop: stopFor(error, next ?? "report", isCancelled) };

  const signal = lingering(stopped.services.signal);
  const source = withOptions(stopped.source, { ...stopped.source.options, signal });
  const job = { ...stopped, source, services: { ...stopped.services, signal } };
  const trying = (what: string, work: Promise<void>) =>
    work.catch((cause) => warn(job, `${what}: ${messageOf(cause)}`));
  if (state.workspace?.repository === source.root) {
    const describe = async (): Promise<void> => {
      state = { ...state, ...(await survey(job, state)), pushed: false };
    };
    const publish = async (): Promise<void> => {
      const place = await placeOf(job, state);
      await saveUnfinished(place.repository, job.run);
      await describe();
      if (state.commits.length === 0) return;
      await pushWork(job, place);
      state = { ...state, pushed: true };
      state = { ...state, pull_request: await publishPull(job, state) };
    };
    await (mustPublish(job, state)
      ? trying("The work was not published", publish())
      : trying("The branch was not read", describe()));
  }
  // Without resuming nothing reads a note, and it would take the place of an earlier run's report.
  const wantsNote = state.commits.length > 0 && job.options.resume !== false;
  if (wantsNote || state.stop?.cause === "blocker") await trying("The report was not posted", postReport(job, state));
  return { state, rethrow };
}

function mustPublish({ isOwnClone, options, services: { env = process.env } }: Job, { workspace }: State): boolean {
  const isInCi = /^(?:1|true)$/i.test(env.CI ?? "");
  return (isOwnClone || isInCi) && options.resume !== false && workspace?.authority.open_pull_request === true;
}

function stopFor(error: unknown, stage: StageName, isCancelled: boolean): Stop {
  const again = "Run the command again to go on.";
  if (isCancelled) return { cause: "cancelled", stage, reason: "The run was cancelled.", next_step: again };
  const next_step = error instanceof PlanwerkError ? error.hint : again;
  return { cause: isLimit(error) ? "limit" : "failure", stage, reason: redact(messageOf(error)), next_step };
}
