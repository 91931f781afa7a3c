import { appendFile } from "node:fs/promises";
import { usageError } from "@planwerk/core";
import type { Finding } from "@planwerk/hygiene";
import { type PostOptions, postReview, type Review } from "@planwerk/workflows/review";
import type { Command } from "commander";
import type { OpenChange } from "./change.js";
import type { Invocation } from "./invocation.js";

export interface PostFlags {
  postReview?: boolean;
  inline?: boolean;
  full?: boolean;
}

export function addPostFlags(command: Command): void {
  command
    .option("--post-review", "keep one summary comment on the pull request, and review only what changed since")
    .option("--inline", "also comment on the lines, with suggestions (implies --post-review)")
    .option("--full", "review the whole pull request, even the part that a posted review has covered");
}

/** The pull request to post on, if posting was asked for. */
export function postTarget({ flags }: Invocation<PostFlags>, { change, github }: OpenChange) {
  if (!flags.postReview && !flags.inline) return undefined;
  if (github) return { github, change };
  const problem = `${flags.inline ? "--inline" : "--post-review"} needs a pull request to post on.`;
  throw usageError("cli.no-pull", problem, "Name one, or add --local for the current branch's.");
}

/** Posts a review that has been printed. If the token may not, the job summary gets `markdown` and the run goes on. */
export async function postAndTell(
  { flags, env, progress }: Invocation<PostFlags>,
  { github, change }: NonNullable<ReturnType<typeof postTarget>>,
  review: Review,
  {
    markdown,
    ...options
  }: Pick<PostOptions, "attribution" | "ignore"> & { shown: Finding[]; markdown(shown: Finding[]): string },
): Promise<void> {
  const { onEvent } = progress;
  const outcome = await postReview(change, review, { ...options, github, inline: flags.inline, onEvent });
  switch (outcome.status) {
    case "posted": {
      const threads = `threads: ${outcome.opened} opened, ${outcome.resolved} resolved`;
      return onEvent({ type: "step", message: `Posted ${outcome.url} (${threads})` });
    }
    case "superseded":
      return onEvent({ type: "step", message: "Not posted: a review of a later commit is already there." });
    case "forbidden":
      if (env.GITHUB_STEP_SUMMARY) await appendFile(env.GITHUB_STEP_SUMMARY, `${markdown(options.shown)}\n`);
      return onEvent({ type: "warning", message: `The token may not post the review. ${outcome.hint}` });
  }
}
