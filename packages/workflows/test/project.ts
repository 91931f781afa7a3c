// A checkout for the analyses, with a runner that answers at once.
import { openRepository } from "@planwerk/git";
import { sumUsage } from "@planwerk/runner";
import { createRepository } from "@planwerk/testkit";
import { openLocalChange, openLocalProject } from "@planwerk/workflows/stages";
import { onTestFinished } from "vitest";

export async function projectOf(files) {
  const local = createRepository(files);
  const project = await openLocalProject(await openRepository(local.dir, { env: local.env }));
  onTestFinished(project.dispose);
  const answering = (answer) => {
    const run = (request) => ({ status: "done", model: "none", reply: request.reply.parse(answer(request)) });
    return { env: local.env, runner: { runAll: async (all) => all.map(run), usage: () => sumUsage([]) } };
  };
  return { local, project, answering };
}

export const NOTHING = { findings: [], summary: "Fine." };

/** `files` as uncommitted work. */
export async function localChange(files) {
  const { local, answering } = await projectOf({ "README.md": "Shop\n" });
  local.write(files);
  const change = await openLocalChange(local.dir, {}, { env: local.env });
  onTestFinished(change.dispose);
  return { change, services: answering(() => NOTHING) };
}
