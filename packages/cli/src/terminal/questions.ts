import { PlanwerkError, printable } from "@planwerk/core";
import type { Invocation } from "../invocation.js";

/** Pass another `signal` than the run's to withdraw a question. */
type Asker = Pick<Invocation, "progress" | "signal">;

export interface Choice<Value> {
  value: Value;
  label: string;
  hint?: string;
}

/** Whether a person is there. Questions go to stderr, so stdout may be a file. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** The default answer is no. */
export function confirm(asker: Asker, question: string): Promise<boolean> {
  return ask(asker, question, (clack, common) => clack.confirm({ ...common, initialValue: false }));
}

export async function chooseOne<Value>(
  asker: Asker,
  question: string,
  choices: readonly Choice<Value>[],
): Promise<Value> {
  const index = await ask(asker, question, (clack, common) => clack.select({ ...common, options: listed(choices) }));
  return (choices[index] as Choice<Value>).value;
}

/** Nothing is chosen at first, and nothing is a valid answer. */
export async function chooseAny<Value>(
  asker: Asker,
  question: string,
  choices: readonly Choice<Value>[],
): Promise<Value[]> {
  const chosen = await ask(asker, question, (clack, common) =>
    clack.multiselect({ ...common, options: listed(choices), required: false }),
  );
  return choices.filter((_, index) => chosen.includes(index)).map(({ value }) => value);
}

/** A line that is not blank, exactly as typed. */
export function askText(asker: Asker, question: string): Promise<string> {
  const validate = (value = ""): string | undefined => (value.trim() ? undefined : "Type something, or press Ctrl-C.");
  return ask(asker, question, (clack, common) => clack.text({ ...common, validate }));
}

type Clack = typeof import("@clack/prompts");
type Common = { message: string; output: NodeJS.WriteStream; signal: AbortSignal };

async function ask<Answer>(
  { progress, signal }: Asker,
  question: string,
  put: (clack: Clack, common: Common) => Promise<Answer>,
): Promise<Exclude<Answer, symbol>> {
  const clack = await import("@clack/prompts");
  progress.clear();
  const answer = await put(clack, { message: printable(question), output: process.stderr, signal });
  if (!clack.isCancel(answer)) return answer as Exclude<Answer, symbol>;
  // The terminal is in raw mode, so Ctrl-C arrives here and not as a signal.
  throw new PlanwerkError("cli.cancelled", "Cancelled.", { hint: "Run the command again.", kind: "cancelled" });
}

function listed(choices: readonly Choice<unknown>[]): Choice<number>[] {
  return choices.map(({ label, hint }, value) => ({ value, label: printable(label), hint: hint && printable(hint) }));
}
