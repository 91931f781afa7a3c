import { formatItem, type IssueSummary, type RelatedIssue, sameItem, withoutFooter } from "@planwerk/github";
import type { IssueView, Neighbour } from "@planwerk/prompts";
import type { Surroundings } from "../stages/services.js";
import type { IssueContext } from "./context.js";

/** A Meta Issue can have a hundred long Sub Issues, which no prompt holds. */
const MAX_NEIGHBOUR_CHARACTERS = 300_000;

/** An issue as prompts show it. A neighbour's body is there whole or not at all. */
export function issueView(context: IssueContext, { onEvent }: Surroundings = {}): IssueView {
  const { issue, parent, siblings, children } = context;
  const family: [Neighbour["relation"], RelatedIssue[]][] = [
    ["parent", parent ? [parent] : []],
    ["sibling", siblings],
    ["child", children],
  ];
  const { shown, crowdedOut } = bodiesThatFit(context);
  if (crowdedOut.length > 0) {
    const names = crowdedOut.map((one) => formatItem(one, issue)).join(", ");
    onEvent?.({ type: "warning", message: `The related issues are too long together. Shown by title only: ${names}.` });
  }
  const edge = (end: IssueSummary): string =>
    `${formatItem(end, issue)} (${sameItem(end, issue) ? "this issue" : stateOf(end)})`;
  const edges = (one: RelatedIssue) => ({ blockedBy: one.blockedBy.map(edge), blocks: one.blocking.map(edge) });
  return {
    reference: formatItem(issue),
    title: issue.title,
    body: withoutFooter(issue.body),
    ...edges(issue),
    neighbours: family.flatMap(([relation, members]) =>
      members.map((one) => ({
        relation,
        reference: formatItem(one, issue),
        state: stateOf(one),
        title: one.title,
        body: shown.has(one) ? withoutFooter(one.body) : undefined,
        ...edges(one),
        pulls: one.pulls.map((pull) => `${formatItem(pull, issue)} (${pull.state})`),
      })),
    ),
  };
}

/** The Meta Issue comes first, then the issues joined to this one by an edge, then the open ones. */
function bodiesThatFit({ issue, parent, siblings, children, incomplete }: IssueContext) {
  const isJoined = (one: RelatedIssue) => [...issue.blockedBy, ...issue.blocking].some((end) => sameItem(end, one));
  const rank = (one: RelatedIssue): number => (one === parent ? 0 : isJoined(one) ? 1 : one.state === "open" ? 2 : 3);
  const whole = [...(parent ? [parent] : []), ...siblings, ...children].filter((one) => !incomplete.includes(one));
  const shown = new Set<RelatedIssue>();
  let room = MAX_NEIGHBOUR_CHARACTERS;
  for (const one of whole.toSorted((a, b) => rank(a) - rank(b))) {
    if (one.body.length > room) continue;
    room -= one.body.length;
    shown.add(one);
  }
  return { shown, crowdedOut: whole.filter((one) => !shown.has(one)) };
}

function stateOf({ state, stateReason }: IssueSummary): string {
  return state === "closed" && stateReason ? `closed as ${stateReason.replace("_", " ")}` : state;
}
