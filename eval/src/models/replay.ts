import { isDeepStrictEqual } from "node:util";
import { usageError } from "@planwerk/core";
import { CLAIM_PASS, ClaimVerdict, GROUPING_PASS } from "@planwerk/hygiene";
import { fanOut, type Runner, resolveTiers, type SessionRequest, sumUsage } from "@planwerk/runner";
import * as z from "zod";
import type { Case } from "../cases/load.js";
import type { Plan } from "../evaluate.js";
import type { Voice } from "./model.js";
import { type Recording, readRecordings, type Session } from "./recording.js";
import { subjectsIn } from "./subjects.js";

const Findings = z.object({ findings: z.array(z.unknown()), summary: z.string() });
const Verdicts = z.object({ verdicts: z.array(ClaimVerdict) });
const Groups = z.object({ groups: z.array(z.array(z.int())) });

/** The recorded runs of `cases` once more, through today's hygiene and today's labels. */
export async function planReplay(folder: string, known: readonly Case[]): Promise<Plan> {
  const recordings = (await readRecordings(folder)).filter((one) => known.some(({ name }) => name === one.case));
  const refuse = (problem: string): Error =>
    usageError(
      "eval.bad-recording",
      `${folder} ${problem}.`,
      "Replay with the cases that were recorded, or record again.",
    );
  const [first] = recordings;
  if (!first) throw refuse("holds no recording of these cases");
  if (recordings.some(({ conditions }) => !isDeepStrictEqual(conditions, first.conditions))) {
    throw refuse("mixes recordings made with different flags");
  }
  const stale = recordings.find(
    (one) => !known.some(({ name, sources }) => name === one.case && sources.digest === one.sources),
  );
  if (stale) throw refuse(`was recorded before the sources of ${stale.case} changed`);

  const { replies, thorough, specialists } = first.conditions;
  return {
    cases: known.filter(({ name }) => recordings.some((one) => one.case === name)),
    runs: Math.max(...recordings.map(({ run }) => run)),
    thorough,
    specialists,
    model: {
      replies,
      replayed: true,
      async use({ name }, run, work) {
        const recording = recordings.find((one) => one.case === name && one.run === run);
        if (!recording) throw new Error("This run is not in the recording.");
        return work(voiceOf(recording));
      },
      spentUsd: () => 0,
    },
  };
}

function voiceOf({ sessions, usage }: Recording): Voice {
  const asked = new Set<string>();
  let unanswered = 0;

  function replyTo({ name, prompt }: SessionRequest, recorded: Session[]): unknown {
    if (name === CLAIM_PASS || name === GROUPING_PASS) {
      const subjects = subjectsIn(prompt.task);
      unanswered += subjects.filter(
        (subject) => !recorded.some((session) => session.subjects.includes(subject)),
      ).length;
      return name === CLAIM_PASS ? verdictsOn(subjects, recorded) : groupsAmong(subjects, recorded);
    }
    if (recorded.length === 0) throw new Error(`The recording has no reply from the ${name} pass.`);
    // A large change may be cut into other parts than it was then, so the first part carries all the findings.
    const replies = asked.has(name) ? [] : recorded.map(({ reply }) => Findings.parse(reply));
    asked.add(name);
    return { findings: replies.flatMap(({ findings }) => findings), summary: replies[0]?.summary ?? "" };
  }

  const run: Runner["run"] = async (request) => {
    const recorded = sessions.filter(({ pass }) => pass === request.name);
    const model = recorded[0]?.model ?? "none";
    const free = { ...sumUsage([]), name: request.name, duration_ms: 0 };
    return {
      reply: request.reply.parse(replyTo(request, recorded)),
      model,
      models: [model],
      sessionId: "",
      usage: free,
    };
  };
  const runner: Runner = {
    preflight: async () => {},
    resolve: (tier) => resolveTiers()[tier],
    run,
    runAll: (requests) => fanOut(run, requests),
    usage: () => sumUsage([]),
  };
  return { runner, recordedUsage: usage, unanswered: () => unanswered };
}

function verdictsOn(subjects: readonly string[], recorded: readonly Session[]): z.infer<typeof Verdicts> {
  return {
    verdicts: recorded.flatMap((session) =>
      Verdicts.parse(session.reply).verdicts.flatMap((verdict) =>
        positionsNow(verdict.index, session, subjects).map((index) => ({ ...verdict, index })),
      ),
    ),
  };
}

function groupsAmong(subjects: readonly string[], recorded: readonly Session[]): z.infer<typeof Groups> {
  const groups = recorded.flatMap((session) =>
    Groups.parse(session.reply).groups.map((group) => group.flatMap((index) => positionsNow(index, session, subjects))),
  );
  return { groups: groups.filter((group) => group.length > 1) };
}

/** Where the finding that had `position` in a recorded session is among `subjects`: nowhere, or in one place. */
function positionsNow(position: number, session: Session, subjects: readonly string[]): number[] {
  const subject = session.subjects[position];
  const placesIn = (list: readonly string[]): number[] => [...list.keys()].filter((index) => list[index] === subject);
  // Findings that are worded alike keep their order.
  const nth = placesIn(session.subjects).indexOf(position);
  return nth < 0 ? [] : placesIn(subjects).slice(nth, nth + 1);
}
