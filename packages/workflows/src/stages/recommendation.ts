import { type Finding, isCounted, isSevere, type Report } from "@planwerk/hygiene";

/** The one next step. It follows from the verdict, so a model cannot advise a merge over open findings. */
export function recommend({ verdict, findings }: Pick<Report, "verdict" | "findings">): string {
  const counted = findings.filter(isCounted);
  switch (verdict) {
    case "INCOMPLETE":
      return "Mend what failed and run it again. Finished passes come from the cache.";
    case "HOLD":
      return `Fix ${some(counted.filter(isSevere))} first.`;
    case "REVIEW":
      return `Decide on ${some(counted.filter(({ severity }) => severity === "WARNING"))} first.`;
    case "MERGE":
      return "Nothing needs to change.";
  }
}

function some(findings: readonly Finding[]): string {
  const ids = findings.map(({ id }) => id);
  return new Intl.ListFormat("en-GB").format(ids.length > 4 ? [...ids.slice(0, 3), `${ids.length - 3} more`] : ids);
}
