import * as z from "zod";
import { dataRule, readOnlyRule, writingRule } from "../blocks/conduct.js";
import type { Pass } from "../pass.js";
import { bullets, section, sections, untrusted } from "../text.js";

export interface ChallengeInput {
  /** What the run is meant to deliver. */
  goal: string;
  /** The claim with its evidence, as text. */
  claim: string;
  /** Claims that were overruled before, with the advice that was given. */
  earlier: readonly string[];
}

export interface ChallengeReply {
  /** `uphold`, or one of the routes. */
  decision: string;
  reason: string;
  next_step: string;
}

/** `routes` are the stages that the run may go on at, each with what it does. The reply can name no other. */
export function challengePass(routes: Readonly<Record<string, string>>): Pass<ChallengeInput, ChallengeReply> {
  return {
    name: "challenge",
    tier: "main",
    access: "read-only",
    reply: z.object({
      decision: z.enum(["uphold", ...Object.keys(routes)]),
      reason: z.string().regex(/\S/).describe("What you found, with the file or output that shows it"),
      next_step: z
        .string()
        .regex(/\S/)
        .describe("What that stage should do differently; to uphold, what a person must do"),
    }),
    prompt: ({ goal, claim, earlier }) => ({
      system: sections(readOnlyRule, dataRule, writingRule),
      task: sections(
        "An unattended run says that it cannot go on. Decide whether that is true.",
        section("What the run is for", untrusted("goal", goal)),
        section("The claim", untrusted("claim", claim)),
        section("Advice that has already failed", ...earlier.map((text) => untrusted("earlier", text))),
        section(
          "Your task",
          "Check the claim against the checkout. Look for a misread error, an answer that the repository already gives, a way that was not tried, and a failure that the base shares. Then decide:",
          bullets([
            ...Object.entries(routes).map(([name, meaning]) => `${name}: ${meaning}`),
            "uphold: only a person, or a change outside the repository, can remove the obstacle.",
          ]),
          "You cannot widen the task, grant access, weaken a check, supply a plan of your own, or decide what is a person's to decide. If going on needs any of these, uphold.",
          "You are done when you can name a step that has not been tried, or the fact that rules out every step.",
        ),
      ),
    }),
  };
}
