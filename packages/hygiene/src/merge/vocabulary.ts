import { stemmer } from "stemmer";
import { lookup } from "../text.js";

/** Words that say nothing about which defect is meant. */
export const FILLER = new Set(
  `a an the and or but if then else so as at by for from in into of on onto to with without within via per is are was
  were be been being it its this that these those there here which who what when where while will would can cannot could
  may might should must shall do does did done doesn don isn has have had having not no any all each every some such
  than too also only just e g i s t etc eg ie we you they their them our your now still even both either other another
  because since however instead rather consider potential potentially possible possibly likely issue issues problem
  cause causes causing caused lead leads leading result results resulting use uses used using make makes making ensure
  code line lines never nothing like through over out up after before about although though yet whose how one two
  get gets give gives leave leaves stay stays come comes become becomes take takes go goes let lets keep keeps against
  already ever whenever whatever whether therefore thus actually simply directly`.split(/\s+/),
);

/** Words that fit almost any report. */
const COMMONPLACE = `missing return function value call handle add change improve better good minor suggestion please
  readability maintainability logic behavior case current currently new need`;

/** Reviewers' words for one idea. */
const SYNONYMS = lookup({
  null: "nil none undefined nullptr npe",
  crash: "panic throw throws thrown raise abort segfault",
  error: "err exception failure fail",
  ignore: "discard swallow unchecked unhandled silently unnoticed suppress",
  missing: "lack omit absent forgot",
  check: "guard validate validation verify verification",
  race: "concurrent concurrency simultaneous synchronization unsynchronized toctou",
  lock: "mutex unlock deadlock semaphore",
  close: "unclosed release dispose cleanup",
  escape: "unescaped sanitize unsanitized",
  concatenate: "interpolate interpolation",
  secret: "credential password",
  authorization: "authorize unauthorized permission idor authz",
  unbounded: "infinite forever indefinitely endless unlimited",
  limit: "cap bound maximum",
  invert: "inversion backwards reversed flipped opposite swapped negated",
  mutate: "mutable mutation modify",
  wrong: "incorrect incorrectly erroneous mistaken",
  typo: "misspelled misspelling spelling spelled",
  unused: "dead unreachable",
  duplicate: "redundant twice",
  stale: "outdated",
  parameter: "param argument arg",
  function: "method func",
  array: "list slice",
  database: "db",
  config: "configuration",
  regex: "regexp redos",
  async: "asynchronous await unawaited promise",
  delete: "remove",
  zero: "0",
});

/** From a word's stem to the one term that stands for it and its synonyms. */
export const CONCEPTS = new Map([...SYNONYMS].map(([word, concept]) => [stemmer(word), stemmer(concept)]));

export const COMMONPLACE_TERMS = new Set(COMMONPLACE.split(/\s+/).map((word) => stemmer(word)));
