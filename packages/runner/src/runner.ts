import pLimit, { type LimitFunction } from "p-limit";
import { checkRequest } from "./check-request.js";
import { fingerprintOf, readLogin } from "./claude/login.js";
import type { Host } from "./converse.js";
import { asRunnerError, cancelled } from "./errors.js";
import { fanOut } from "./fan-out.js";
import { Ledger } from "./ledger.js";
import { type RunnerOptions, settingsFrom } from "./options.js";
import type { Runner, SessionRequest, SessionResult } from "./types.js";

/** A runner that drives the `claude` on `PATH`. Its sessions share one budget and one limit on concurrency. */
export function createRunner(options: RunnerOptions = {}): Runner {
  const settings = settingsFrom(options);
  const ledger = new Ledger(settings.maxCostUsd);
  const slots = pLimit(settings.concurrency);
  let checked: Promise<Host> | undefined;

  async function check(): Promise<Host> {
    const login = await readLogin(settings);
    // Many commands make a runner that they never use, and need not load what starts processes.
    await (await import("./claude/preflight.js")).checkInstallation(login);
    return { settings, login, ledger, marksSharedBlock: true };
  }

  // Only success is remembered, so that a program that keeps running notices a later login.
  function host(): Promise<Host> {
    checked ??= check().catch((error: unknown) => {
      checked = undefined;
      throw asRunnerError(error);
    });
    return checked;
  }

  function run<T>(request: SessionRequest<T>): Promise<SessionResult<T>> {
    // A signal of its own keeps a wide fan-out from piling listeners on the caller's, which Node warns about.
    const signal = AbortSignal.any(request.signal ? [request.signal] : []);
    return inSlot(slots, signal, async () => {
      await checkRequest(request);
      const { runSession } = await import("./session.js");
      return runSession({ ...request, signal }, await host());
    });
  }

  return {
    preflight: async () => void (await host()),
    resolve: (tier) => ({ ...settings.tiers[tier] }),
    fingerprint: async () => fingerprintOf(await readLogin(settings)),
    run,
    runAll: (requests) => fanOut(run, requests),
    usage: () => ledger.usage(),
  };
}

/** Waits for a free slot, unless cancelled first. Once `work` runs, it alone answers the signal. */
function inSlot<T>(slots: LimitFunction, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const leaveQueue = (): void => reject(cancelled());
    if (signal.aborted) return leaveQueue();
    signal.addEventListener("abort", leaveQueue);
    void slots(async () => {
      signal.removeEventListener("abort", leaveQueue);
      if (!signal.aborted) await work().then(resolve, reject);
    });
  });
}
