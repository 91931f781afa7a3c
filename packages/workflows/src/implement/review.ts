import { PlanwerkError } from "@planwerk/core";
import { findCommit } from "@planwerk/git";
import { type Draft, type Finding, isCounted, isSafeToApply } from "@planwerk/hygiene";
import { locationOf } from "@planwerk/hygiene/report";
import { adversarialPass, bullets, simplifyPass } from "@planwerk/prompts";
import { planReview } from "../review/plan.js";
import type { Change } from "../stages/change.js";
import type { GatedFinder } from "../stages/choose-finders.js";
import { isLimit, stoppingAtLimits } from "../stages/driver.js";
import { type Examination, examine } from "../stages/examine.js";
import { ruleChanges } from "../stages/rule-changes.js";
import { fixesForUnmet, verifyCriteria } from "./criteria.js";
import { type Job, warn } from "./job.js";
import { onward, unreviewedRounds } from "./onward.js";
import { withChange } from "./place.js";
import type { Fix, Round } from "./result.js";
import type { Outcome, State } from "./state.js";

/** Looks for code that the change can do without. */
export function simplify(job: Job, state: State): Promise<Outcome> {
  return withChange(job, state, async (change) => {
    // Here the verifier has a free slot. Beside a full fan-out, it or a finder would wait for one.
    const withCriteria = job.options.review !== false;
    const { found, verified } = await lookAndJudge(job, change, [{ pass: simplifyPass }], withCriteria);
    return onward(job, state, { ...verified, rounds: [...state.rounds, { kind: "simplify", ...found }] });
  });
}

/** The first round is the whole fan-out on the whole change. A later one attacks only the fixes. */
export function review(job: Job, state: State): Promise<Outcome> {
  return withChange(job, state, async (change) => {
    if (state.rounds.some(({ kind }) => kind === "review")) {
      const found = await look(job, await fixesIn(change, state.rounds), [{ pass: adversarialPass }]);
      return onward(job, state, { rounds: [...state.rounds, { kind: "review", ...found }] });
    }
    const { found, verified } = await lookAndJudge(job, change, undefined, !state.verified_tree);
    // One session then mends what the finders and the verifier report.
    const fixes = [...found.fixes, ...fixesForUnmet(verified?.criteria ?? state.criteria)];
    return onward(job, state, { ...verified, rounds: [...state.rounds, { kind: "review", ...found, fixes }] });
  });
}

/** Beside a finder, the verifier costs no time. If it fails here, the `verify` stage tries again. */
async function lookAndJudge(job: Job, change: Change, finders: readonly GatedFinder[] | undefined, mayJudge: boolean) {
  const looking = look(job, change, finders);
  const judging = mayJudge && job.options.verify && job.subject.criteria.length > 0 ? judge(job, change) : undefined;
  await Promise.allSettled([looking, judging]);
  const [found, judged] = [await looking, await judging];
  return { found, verified: judged?.criteria && { criteria: judged.criteria, verified_tree: change.tree } };
}

/** Judges the criteria. Those that are not met get one session to meet them, and are judged again after it. */
export function verify(job: Job, state: State): Promise<Outcome> {
  return withChange(job, state, async (change) => {
    const { criteria, failure } = await judge(job, change);
    const isFirst = state.rounds.every(({ kind }) => kind !== "verify");
    const round: Round = { kind: "verify", fixes: isFirst ? fixesForUnmet(criteria ?? []) : [], failure };
    const update = { criteria: criteria ?? state.criteria, verified_tree: change.tree };
    return onward(job, state, { ...update, rounds: [...state.rounds, round] });
  });
}

async function judge(job: Job, change: Change): Promise<{ criteria?: State["criteria"]; failure?: string }> {
  try {
    return { criteria: await verifyCriteria(job, change) };
  } catch (error) {
    if (!(error instanceof PlanwerkError) || error.kind !== "failed" || isLimit(error)) throw error;
    return { failure: error.message };
  }
}

/** Runs finders and hygiene. What fails gets a second try, in which the finished passes cost nothing. */
async function look(job: Job, change: Change, finders?: readonly GatedFinder[]): Promise<Omit<Round, "kind">> {
  const { knowledge, ignore, specialists = true } = job.options;
  const plan = await planReview(
    change,
    { knowledge, ignore, thorough: true, specialists },
    job.services,
    finders,
  ).catch(
    // No rerun would get past this, and the work is finished.
    (error: PlanwerkError) => (error.code === "review.too-large" ? error.message : Promise.reject(error)),
  );
  if (typeof plan === "string") return { fixes: [], failure: plan };
  try {
    const site = { cwd: change.repository.root, tree: change.tree, directories: plan.directories, ...plan.search };
    const options = { willApply: isMechanical, otherPasses: finders ? [] : ruleChanges(plan.content.changed) };
    const attempt = () => stoppingAtLimits(job.services, (services) => examine(change, plan, options, site, services));
    let examined = await attempt();
    if (examined.verdict === "INCOMPLETE") examined = await attempt();
    for (const message of examined.warnings) warn(job, message);
    return { fixes: examined.findings.map(asFix), failure: failureOf(examined) };
  } finally {
    await plan.dispose();
  }
}

/** A finding that needs a decision waits for a person, however sure it is. */
function isMechanical({ actionability }: Draft): boolean {
  return actionability === "auto-fix";
}

function asFix(finding: Finding): Fix {
  const { id, severity, title, problem, action, pattern } = finding;
  const status =
    isMechanical(finding) && isSafeToApply(finding) ? "pending" : isCounted(finding) ? "withheld" : "unverified";
  const doubt = finding.verification_note ?? finding.claim_note ?? "It could not be confirmed.";
  const note =
    status === "pending" ? undefined : status === "withheld" && !isMechanical(finding) ? "It needs a decision." : doubt;
  return { id, severity, title, location: locationOf(finding), problem, action, pattern, status, note };
}

function failureOf({ verdict, passes, files }: Examination): string | undefined {
  if (verdict !== "INCOMPLETE") return undefined;
  const failed = passes.flatMap(({ name, status, reason }) =>
    status === "failed" ? `${name}: ${reason?.split("\n")[0]}` : [],
  );
  const unread = files.flatMap(({ path, status }) => (status === "unreviewed" ? path : []));
  return failed.length > 0 ? failed.join(" ") : `Not read: ${unread.slice(0, 10).join(", ")}.`;
}

/** The change since the commit before the fixes. Another machine lacks that commit, and then it is the whole change. */
async function fixesIn(change: Change, rounds: readonly Round[]): Promise<Change> {
  const fixed = unreviewedRounds(rounds);
  const base = await findCommit(change.repository, fixed[0]?.since ?? change.base);
  const applied = fixed.flatMap(({ fixes }) => fixes).filter(({ status }) => status === "applied");
  const body = bullets(applied.map(({ title, problem }) => `${title}: ${problem}`));
  return {
    ...change,
    base: base ?? change.base,
    intent: { title: "Fix these findings of a review", body, commits: [] },
  };
}
