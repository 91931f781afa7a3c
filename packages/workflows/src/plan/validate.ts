import type { PlanInput, PlanReply } from "@planwerk/prompts";
import { sweepProblems } from "../stages/domains.js";

type Demands = Pick<PlanInput, "criteria" | "domains" | "summaryLimit">;

/** Why the program refuses a reply, one sentence each. A plan that is not ready need only say what it lacks. */
export function planProblems(reply: PlanReply, demands: Demands): string[] {
  const { status, open_questions, change_set } = reply;
  const problems = [
    ...summaryProblems(reply.summary, demands),
    status === "NEEDS_CONTEXT" && open_questions.length === 0 && "It is NEEDS_CONTEXT and asks no question.",
  ];
  if (status === "PLAN_READY") {
    problems.push(
      ...open_questions.map((question) => `It is PLAN_READY with an open question: ${question}`),
      ...sweepProblems(reply.domains, demands.domains),
      ...coverageProblems(reply, demands.criteria),
      ...choiceProblems(reply),
      change_set.length === 0 && "It changes no file.",
      !/[a-z0-9]/i.test(reply.branch_name) && "It proposes no branch name.",
    );
  }
  return problems.filter((problem) => typeof problem === "string");
}

function coverageProblems({ coverage }: PlanReply, criteria: readonly string[]): string[] {
  const covered = new Set(coverage.map(({ criterion }) => criterion));
  return [
    ...criteria.flatMap((text, index) => (covered.has(index + 1) ? [] : `AC ${index + 1} is left out: ${text}`)),
    ...[...covered].flatMap((number) => (number > criteria.length ? `It covers AC ${number}, and there is none.` : [])),
  ];
}

function choiceProblems({ candidates, only_way, ideal }: PlanReply): (string | false)[] {
  return [
    candidates.filter(({ chosen }) => chosen).length !== 1 && "Exactly one candidate must be chosen.",
    candidates.length === 1 && !only_way && "It has one candidate and does not say why there is no other.",
    !ideal.trim() && "It does not describe the ideal.",
  ];
}

function summaryProblems(summary: string, { summaryLimit = {} }: Demands): string[] {
  const { characters = Infinity, sentences = Infinity } = summaryLimit;
  const sentenceCount = [...new Intl.Segmenter("en", { granularity: "sentence" }).segment(summary)].filter(
    ({ segment }) => segment.trim(),
  ).length;
  return [
    ...([...summary].length > characters ? [`The summary has more than ${characters} characters.`] : []),
    ...(sentenceCount > sentences ? [`The summary has more than ${sentences} sentences.`] : []),
  ];
}
