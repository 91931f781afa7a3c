import { groupBy } from "../collections.js";
import { createTokenizer } from "./terms.js";

/** What the grouping needs to know of a finding. */
export interface Groupable {
  pass: string;
  title: string;
  problem: string;
  file?: string;
  line?: number;
  line_end?: number;
}

/** A finding's text as a vector of length 1. */
export interface Profile {
  title: string[];
  weights: Map<string, number>;
}

/** Weighs terms by their rarity within each pass: across the batch, the words that duplicates share are common. */
export function profilesOf(findings: readonly Groupable[]): Profile[] {
  const tokenize = createTokenizer();
  const profiles = findings.map(({ pass, title, problem }) => {
    const titleTerms = tokenize(title);
    const weights = new Map<string, number>();
    for (const term of [...titleTerms, ...tokenize(problem ?? "")]) weights.set(term, (weights.get(term) ?? 0) + 1);
    return { pass, title: titleTerms, weights };
  });
  for (const siblings of groupBy(profiles, (profile) => profile.pass).values()) {
    const spread = new Map<string, number>();
    for (const { weights } of siblings)
      for (const term of weights.keys()) spread.set(term, (spread.get(term) ?? 0) + 1);
    for (const { weights } of siblings) {
      let squares = 0;
      for (const [term, count] of weights) {
        const weight = (1 + Math.log(count)) / Math.sqrt(spread.get(term) ?? 1);
        weights.set(term, weight);
        squares += weight ** 2;
      }
      for (const [term, weight] of weights) weights.set(term, weight / Math.sqrt(squares));
    }
  }
  return profiles;
}

export function cosine(a: Profile, b: Profile): number {
  let sum = 0;
  for (const [term, weight] of a.weights) sum += weight * (b.weights.get(term) ?? 0);
  return sum;
}
