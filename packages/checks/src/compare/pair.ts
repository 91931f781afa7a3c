import type { Failure } from "../result.js";

export interface Pairing {
  /** Only the change has them. */
  added: Failure[];
  shared: { candidate: Failure; base: Failure }[];
  /** Only the base has them. */
  gone: Failure[];
}

export interface PairOptions {
  /** Each renamed file's path in the change, by its path on the base. */
  renames?: ReadonlyMap<string, string>;
  /** Of several failures with one id, those for which this holds are the first to count as added. */
  looksNew?: (failure: Failure) => boolean;
}

/** Compares two lists of failures as multisets of ids. Warnings count only in a list that has no error. */
export function pairFailures(
  candidate: readonly Failure[],
  base: readonly Failure[],
  { renames, looksNew }: PairOptions = {},
): Pairing {
  const waiting = new Map<string, Failure[]>();
  for (const failure of base.toReversed()) {
    const key = keyOf({ ...failure, file: renames?.get(failure.file ?? "") ?? failure.file });
    if (!waiting.get(key)?.push(failure)) waiting.set(key, [failure]);
  }
  const counted = decisive(candidate);
  const suspects = new Set(counted.filter((failure) => looksNew?.(failure)));
  const partners = new Map<Failure, Failure>();
  for (const failure of [...candidate.filter((other) => !suspects.has(other)), ...suspects]) {
    const partner = waiting.get(keyOf(failure))?.pop();
    if (partner) partners.set(failure, partner);
  }
  const taken = new Set(partners.values());
  return {
    added: counted.filter((failure) => !partners.has(failure)),
    shared: counted.flatMap((failure) => {
      const partner = partners.get(failure);
      return partner ? { candidate: failure, base: partner } : [];
    }),
    gone: decisive(base).filter((failure) => !taken.has(failure)),
  };
}

/** The failures that made the command fail. */
export function decisive(failures: readonly Failure[]): Failure[] {
  const errors = failures.filter(({ severity }) => severity === "error");
  return errors.length > 0 ? errors : [...failures];
}

function keyOf({ package: owner, file, name, severity }: Failure): string {
  return JSON.stringify([owner, file, name, severity]);
}
