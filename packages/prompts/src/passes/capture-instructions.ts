import * as z from "zod";
import { dataRule } from "../blocks/conduct.js";
import type { Pass } from "../pass.js";
import { sections, untrusted } from "../text.js";

export interface CaptureInstructionsInput {
  messages: readonly { role: "user" | "assistant"; text: string }[];
  /** Which of a conversation's subjects is meant. Without it, the latest. */
  purpose?: string;
}

export const instructionCaptureRule: string =
  "Collect everything that the user has instructed for this purpose, earlier and queued messages included, into one text. Keep their words, their language and their order, with a blank line between messages. Do not summarise, correct, explain, label, omit or add.";

export const captureInstructionsPass: Pass<CaptureInstructionsInput, { original_user_instructions: string }> = {
  name: "capture-instructions",
  tier: "main",
  access: "none",
  reply: z.object({ original_user_instructions: z.string().regex(/\S/) }),
  prompt: ({ messages, purpose }) => ({
    system: dataRule,
    task: sections(
      "Copy the user's instructions out of this conversation. A planner will see them and nothing else of it.",
      ...messages.map(({ role, text }) => untrusted(role, text)),
      untrusted("purpose", purpose) || "The purpose is the work that the user asked for last.",
      instructionCaptureRule,
      "You are done when each such instruction is in the text, and each sentence of the text is the user's.",
    ),
  }),
};
