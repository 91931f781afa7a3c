import { kindsIn } from "./kinds.js";
import { type Groupable, type Profile, textOf } from "./profile.js";
import { CONCEPTS } from "./vocabulary.js";

/** How the places of two findings relate. `unknown` when one of them has no file or no line. */
export type Closeness = "overlapping" | "near" | "unknown" | "apart";

/** Ranges with a gap of more lines than this are apart. */
export const NEAR_LINES = 3;

/**
 * The likeness that duplicates reach, and how much length counts against it. Any two reports on one piece of code share
 * words about that code, the more the longer they are. Neighbouring lines usually hold different defects.
 */
const RULES = {
  overlapping: { threshold: 0.315, lengthPenalty: 0.35 },
  near: { threshold: 0.45, lengthPenalty: 0.35 },
  unknown: { threshold: 0.28, lengthPenalty: 0.2 },
};
/** What it is worth when two findings in one place name the same kind of defect, or only different kinds. */
const SAME_KIND = 0.15;
const OTHER_KIND = -0.1;
/** Only the opening of a problem says what it is. Later sentences stray into other kinds. */
const OPENING_LENGTH = 200;
/** A long text shares more words by chance, so likeness is scaled to a text of this many terms. */
const USUAL_TERMS = 15;
/** Fewer shared terms than this name a topic and not a defect, unless they are nearly all that is said. */
const FEWEST_SHARED = 3;
const NEARLY_ALL = 0.7;

const REVIEW_WORDS = new Set(CONCEPTS.values());

export function closenessOf(a: Groupable, b: Groupable): Closeness {
  if (a.file && b.file && a.file !== b.file) return "apart";
  if (!a.file || !b.file || !a.line || !b.line) return "unknown";
  const gap = Math.max(a.line - lastLine(b), b.line - lastLine(a));
  if (gap <= 0) return "overlapping";
  return gap <= NEAR_LINES ? "near" : "apart";
}

export function lastLine({ line = 0, line_end = 0 }: Groupable): number {
  return Math.max(line, line_end);
}

/** By how much two findings are more alike than duplicates need to be. Below zero they are different defects. */
export function margin(a: Profile, b: Profile, closeness: Closeness): number {
  if (closeness === "apart") return Number.NEGATIVE_INFINITY;
  const { threshold, lengthPenalty } = RULES[closeness];
  const brevity = USUAL_TERMS / Math.sqrt(a.weights.size * b.weights.size);
  const { cosine, shared } = overlap(a, b);
  const byWords = cosine * brevity ** lengthPenalty - threshold;
  if (byWords < -SAME_KIND) return byWords;
  if (differInSubject(a, b, closeness)) return Number.NEGATIVE_INFINITY;
  const byKind = closeness === "unknown" ? 0 : kindEvidence(a, b);
  const onlyTopic = shared < FEWEST_SHARED && cosine < NEARLY_ALL && byKind <= 0;
  return onlyTopic ? -SAME_KIND : byWords + byKind;
}

function overlap(a: Profile, b: Profile): { cosine: number; shared: number } {
  let cosine = 0;
  let shared = 0;
  a.weights.forEach((weight, term) => {
    const other = b.weights.get(term);
    if (other === undefined) return;
    cosine += weight * other;
    shared++;
  });
  return { cosine, shared };
}

/** They agree if each speaks of the other's main kind of defect. */
function kindEvidence(a: Profile, b: Profile): number {
  const [left, right] = [kindsOf(a), kindsOf(b)];
  const meet = (some: string[], others: string[]) => some.some((kind) => others.includes(kind));
  if (meet(left.main, right.all) && meet(right.main, left.all)) return SAME_KIND;
  return left.all.length > 0 && right.all.length > 0 && !meet(left.all, right.all) ? OTHER_KIND : 0;
}

function kindsOf(profile: Profile): NonNullable<Profile["kinds"]> {
  if (!profile.kinds) {
    const { title, body } = textOf(profile.finding);
    const inTitle = kindsIn(title);
    const all = [...inTitle, ...kindsIn(body.slice(0, OPENING_LENGTH))];
    profile.kinds = { main: inTitle.length > 0 ? inTitle : all, all };
  }
  return profile.kinds;
}

/** "Missing nil check on user" and "Missing nil check on order": one sentence about two things. */
function differInSubject(a: Profile, b: Profile, closeness: Closeness): boolean {
  const shared = [...termsOf(a).title].filter((term) => termsOf(b).title.has(term)).length;
  if (shared === 0) return false;
  const hasOwnSubject = (one: Profile, other: Profile) => {
    const { title, subjects } = termsOf(one);
    const own = [...title].filter((term) => !termsOf(other).title.has(term) && !REVIEW_WORDS.has(term));
    if (closeness === "near") return own.length > 0 && own.length <= shared;
    // In one place the swapped word may be a synonym. A subject comes up again or ends the title, in one finding only.
    const isSubject = (term: string) => subjects.has(term) || (title.size === shared + 1 && term === [...title].at(-1));
    return title.size - shared <= 2 && own.some((term) => isSubject(term) && !other.weights.has(term));
  };
  return hasOwnSubject(a, b) && hasOwnSubject(b, a);
}

function termsOf(profile: Profile): NonNullable<Profile["terms"]> {
  if (!profile.terms) {
    const { title, body } = textOf(profile.finding);
    const subjects = new Set([...profile.code, ...profile.tokenize(body)]);
    profile.terms = { title: new Set(profile.tokenize(title)), subjects };
  }
  return profile.terms;
}
