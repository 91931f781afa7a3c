import { Usage } from "@planwerk/runner";
import * as z from "zod";
import type { PullOptions } from "../pull-work/job.js";
import { Concern } from "../stages/concerns.js";

/** A review thread as a session sees it. */
export const Thread = z.object({
  id: z.string(),
  url: z.string(),
  location: z.string(),
  outdated: z.boolean(),
  hunk: z.string(),
  comments: z.array(z.object({ author: z.string(), body: z.string() })),
});
export type Thread = z.infer<typeof Thread>;

/** With none of `threads`, `all` and `choose`, only what people with write access wrote is taken. */
export interface AddressOptions extends PullOptions {
  /** Each a thread's id, or the address of one of its comments. */
  threads?: readonly string[];
  all?: boolean;
  /** Asks a person which of the open threads to take. */
  choose?(offered: readonly Thread[]): Promise<Thread[]>;
  includeResolved?: boolean;
  /** These two default to `true`. */
  reply?: boolean;
  oneCommitPerThread?: boolean;
  resolve?: boolean;
  /** How many commits one run may try. Defaults to 10. */
  maxIterations?: number;
}

export const ThreadResult = z.object({
  thread_id: z.string(),
  url: z.string(),
  location: z.string(),
  status: z
    .enum(["addressed", "unchanged", "refused", "blocked", "left", "untrusted"])
    .describe("`left`: past the bound on iterations. `untrusted`: not taken, because its author lacks write access"),
  summary: z.string(),
  files: z.array(z.string()),
  commit: z.string().nullable(),
  verification: z.string().nullable().describe("What the local checks said of that commit"),
  replied: z.boolean(),
  resolved: z.boolean(),
});
export type ThreadResult = z.infer<typeof ThreadResult>;

export const AddressResult = z.object({
  version: z.literal(1),
  run: z.string(),
  pull_request: z.string(),
  outcome: z
    .enum(["done", "blocked", "partial"])
    .describe("`blocked`: a thread is, or was refused. `partial`: some are left"),
  head: z.string(),
  threads: z.array(ThreadResult),
  concerns: z.array(Concern),
  usage: Usage,
});
export type AddressResult = z.infer<typeof AddressResult>;
