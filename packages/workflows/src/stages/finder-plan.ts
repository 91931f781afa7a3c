import type { FileRecord, PassRecord } from "@planwerk/hygiene";
import type { EarlierReviews, FinderInput, FinderReply, Guidance } from "@planwerk/prompts";
import type { Change } from "./change.js";
import { findersFor, type GatedFinder } from "./choose-finders.js";
import type { Batch } from "./fan-out.js";
import { splitIntoParts } from "./parts.js";
import type { ChangeContent } from "./read-change.js";

/** Which finder reads which files. Making one calls no model. */
export interface FinderPlan {
  content: ChangeContent;
  batches: Batch<FinderInput, FinderReply>[];
  skipped: PassRecord[];
  /** The changed files that are in no batch, each with its reason. */
  leftOut: FileRecord[];
}

export function planFinders(
  { intent, base, staged }: Change,
  content: ChangeContent,
  finders: readonly GatedFinder[],
  guidance?: Guidance,
  earlier?: EarlierReviews,
): FinderPlan {
  const { parts, tooLong } = splitIntoParts(content.diff);
  const view = {
    intent,
    base,
    staged,
    earlier,
    paths: content.diff.map(({ path }) => path),
    omitted: content.excluded.map(({ path }) => path),
  };
  const batches = parts.map(({ paths, diff }, position) => {
    const part = parts.length > 1 ? { number: position + 1, of: parts.length } : undefined;
    return { paths, passes: findersFor(finders, paths), input: { change: { ...view, diff, part }, guidance } };
  });
  const skipped = finders
    .filter(({ pass }) => !batches.some(({ passes }) => passes.includes(pass)))
    .map(({ pass, gate }): PassRecord => {
      const reason = (parts.length > 0 && gate?.otherwise) || "nothing to review";
      return { name: pass.name, status: "skipped", reason };
    });
  return { content, batches, skipped, leftOut: [...tooLong, ...content.excluded] };
}
