import { redactAndCount } from "@planwerk/core";
import type { Change } from "../stages/change.js";
import type { FinderPlan } from "../stages/finder-plan.js";

/** Says what the prompts will hide. A secret that was pushed has to be replaced, whatever the model makes of it. */
export function secretsNotice({ intent }: Change, { batches }: FinderPlan): string[] {
  const places = {
    "title, description and commit messages": [intent.title ?? "", intent.body ?? "", ...intent.commits],
    diff: batches.map(({ input }) => input.change.diff),
  };
  return Object.entries(places).flatMap(([place, texts]) => {
    const counts = Object.entries(redactAndCount(texts.join("\n")).counts);
    return counts.length > 0
      ? `Redacted from the ${place}: ${counts.map(([kind, n]) => `${n} ${kind}`).join(", ")}`
      : [];
  });
}
