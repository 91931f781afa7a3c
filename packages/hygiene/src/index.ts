export { type Anchor, type Anchored, anchorFindings } from "./anchor.js";
export { type CleanOptions, type CleanResult, cleanFindings } from "./clean.js";
export { groupBy } from "./collections.js";
export { type Comparable, type Comparison, compareReviews } from "./compare.js";
export { type Diff, type DiffFile, type DiffHunk, type DiffLine, lineAfter, parseDiff } from "./diff.js";
export { HygieneError } from "./error.js";
export type { CheckoutOptions, ReadFile } from "./gates/checkout.js";
export { type ClaimOptions, type ClaimResult, checkClaims, type VerifyClaims } from "./gates/claims.js";
export { checkQuotes } from "./gates/quotes.js";
export { fingerprintOf, identifyFindings } from "./identity.js";
export type { Pass, PassProblem } from "./intake.js";
export { groupDuplicates } from "./merge/group.js";
export { mergeFindings, type PassFinding } from "./merge/merge.js";
export type { Groupable } from "./merge/profile.js";
export type { GroupFindings } from "./merge/regroup.js";
export { normalizeFindings, type ReadProblem, type ReadResult } from "./read/finding.js";
export {
  AbsorbedFinding,
  Actionability,
  ClaimVerdict,
  Confidence,
  type Draft,
  Evidence,
  FileRecord,
  Finding,
  FixOption,
  Gates,
  PassRecord,
  REPORT_VERSION,
  Report,
  ReportedFinding,
  Severity,
  Side,
  Verdict,
} from "./schema.js";
export {
  CLAIM_PASS,
  countFindings,
  type FindingCounts,
  type FindingFilter,
  filterFindings,
  GROUPING_PASS,
  isCounted,
  isSafeToApply,
  isSevere,
  isUngrounded,
  isUnverified,
  meetsSeverity,
  sortFindings,
  type VerdictInput,
  verdictOf,
} from "./verdict.js";
